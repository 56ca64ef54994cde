"""Whether a record should steer recall (durable) or only be kept (transient)."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

EXPLICIT = "explicit-override"
_MIN_WIDTH = 20
# "WIP limits are three a person" and "Testing uses pytest" are knowledge, so most of these
# words count only as a label: before a colon, a dash or an ellipsis.
_SCRATCH = re.compile(
    r"""\W*(?:
        (?:wip(?!\s+limit)|trying|let\s+me|hmm+|asdf\w*)\b
      | (?:todo|tmp|temp|scratch|draft|test|testing|debug|debugging|checking)
        \s*(?:[:\]…]|\.\.\.|-\s)
    )""",
    re.I | re.X,
)


def classify(record: Mapping[str, Any]) -> tuple[str, str]:
    """The tier and its reason. `record` has `kind` and `confidence` only if they were given."""
    kind, confidence = record.get("kind"), record.get("confidence")
    if confidence is not None and confidence < 0.4:
        return "transient", "low-confidence"
    if _is_low_signal(record.get("title") or "", record["content"].strip()):
        return "transient", "low-signal-content"
    if kind is None:
        return "durable", "default-durable"
    if kind != "note":
        return "durable", "durable-kind"
    if confidence is not None and confidence >= 0.8:
        return "durable", "high-confidence"
    return "transient", "transient-kind"


def _is_low_signal(title: str, content: str) -> bool:
    # One CJK character says about as much as three Latin letters.
    start = (title + content)[:_MIN_WIDTH]
    width = sum(3 if unicodedata.east_asian_width(c) in "WF" else 1 for c in start)
    return width < _MIN_WIDTH or bool(_SCRATCH.match(content[:200]))
