"""What GitHub Actions tells a job, and how the job answers."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tekmemo_git import MemoError

_REQUIRED = {
    "GITHUB_API_URL": "${{ github.api_url }}",
    "GITHUB_REPOSITORY": "${{ github.repository }}",
    "GITHUB_TOKEN": "${{ github.token }}",
}


class Job(NamedTuple):
    api_url: str
    repository: str
    token: str
    number: int | None  # Of the pull request that the event is about,
    pushed: list[str]  # or else the commits that it pushed, oldest first.
    summary_file: str | None


def read_job(environ: Mapping[str, str]) -> Job:
    for name, value in _REQUIRED.items():
        if not environ.get(name, "").strip():
            raise MemoError(f"{name} is not set; add `{name}: {value}` to the step's env")
    api_url, repository, token = (environ[name].strip() for name in _REQUIRED)
    number, pushed = _subject(Path(environ["GITHUB_EVENT_PATH"]))
    return Job(api_url, repository, token, number, pushed, environ.get("GITHUB_STEP_SUMMARY"))


def warn(message: str) -> None:
    print(f"memo: {message}", file=sys.stderr)


def _subject(event_file: Path) -> tuple[int | None, list[str]]:
    try:
        event = json.loads(event_file.read_bytes())
    except (OSError, ValueError) as error:
        raise MemoError(f"cannot read the event in GITHUB_EVENT_PATH: {error}") from None
    match event:
        case {"pull_request": {"number": int(number)}}:
            return number, []
        case {"issue": {"number": int(number), "pull_request": _}}:
            return number, []
        case {"after": str(), "commits": list(commits)}:
            return None, [each["id"] for each in commits]
    raise MemoError("this job's event is not about a pull request; pass --range BASE..HEAD")
