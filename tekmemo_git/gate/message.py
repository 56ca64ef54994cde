"""A commit message as git will keep it."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from tekmemo_git.model.errors import MemoError

if TYPE_CHECKING:
    from tekmemo_git.git.repo import Repo

_SCISSORS = "------------------------ >8 ------------------------"
_AUTO_MARKS = "#;@!$%^&|:"


def commit_text(repo: Repo, file: str | os.PathLike[str]) -> str:
    """The message in `file`, with comment lines blanked so that line numbers hold."""
    try:
        text = Path(file).read_text(encoding="utf-8", errors="replace")
    except OSError as error:
        raise MemoError(f"cannot read the commit message {file}: {error.strerror}") from error
    # Git tells its hooks that no editor ran, as with `-m`, by setting GIT_EDITOR to a colon.
    edited = os.environ.get("GIT_EDITOR") != ":"
    cleanup = repo.setting("commit.cleanup") or "default"
    mark = _comment_mark(repo, text)
    # Below the scissors `commit -v` shows the diff, removed lines included.
    scissors = re.search(rf"(?m)^\S+ {_SCISSORS}$", text)
    if scissors and (edited or "\ndiff --git " in text[scissors.end() :]):
        text = text[: scissors.start()]
    if cleanup == "strip" or (cleanup == "default" and edited):
        text = "\n".join("" if line.startswith(mark) else line for line in text.split("\n"))
    return text.rstrip() + "\n"


def _comment_mark(repo: Repo, text: str) -> str:
    mark = repo.setting("core.commentstring") or repo.setting("core.commentchar") or "#"
    if mark.lower() != "auto":
        return mark
    # Git picked a mark that the draft did not use, and its own last comment line shows which.
    used = re.findall(rf"(?m)^([{_AUTO_MARKS}])(?:$|[ \t])", text.partition(_SCISSORS)[0])
    return str(used[-1]) if used else "#"
