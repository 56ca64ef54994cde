"""Times as people type and read them."""

import re
from datetime import UTC, datetime, timedelta

from tekmemo_git.model.encoding import timestamp
from tekmemo_git.model.errors import UsageError
from tekmemo_git.system.terminal import counted

_DAY = 86_400
# "m" means months, so "month" stands before "minute".
_UNITS = {
    "year": 365 * _DAY,
    "month": 30 * _DAY,
    "week": 7 * _DAY,
    "day": _DAY,
    "hour": 3_600,
    "minute": 60,
}
_NAMED = {"today": 0, "yesterday": 1}


def parse_time(typed: str) -> str:
    """A stored timestamp from an ISO date or time, or from an age such as `2 weeks ago`."""
    text = typed.strip().lower()
    now = datetime.now().astimezone()
    if text in _NAMED:
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
        return timestamp(midnight - timedelta(days=_NAMED[text]))
    try:
        if ago := re.fullmatch(r"(\d+)[ .]*([a-z]+?)s?(?:[ .]+ago)?", text):
            unit = next(seconds for name, seconds in _UNITS.items() if name.startswith(ago[2]))
            return timestamp(now - timedelta(seconds=int(ago[1]) * unit))
        return timestamp(datetime.fromisoformat(text.upper()))
    except (ValueError, OverflowError, StopIteration):
        raise UsageError(
            f"cannot read the time {typed!r}; write it like 2026-03-01, 7d or '2 weeks ago'"
        ) from None


def age(stored: str) -> str:
    seconds = (datetime.now(UTC) - datetime.fromisoformat(stored).astimezone(UTC)).total_seconds()
    for name, size in _UNITS.items():
        if seconds >= size:
            return f"{counted(int(seconds // size), name)} ago"
    return "just now"
