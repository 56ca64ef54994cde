"""The files from which hooks/tekmemo-hook tells, without Python, whether there is work."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from tekmemo_git.git.repo import Repo
from tekmemo_git.plugins.manager import Plugins

# Lets through every message that holds a statement. hooks/tekmemo-hook has the same pattern.
STATEMENT_PATTERN = r"(decision|constraint|goal|preference|memo)[* ]*:"


def mark_seen(repo: Repo, tips: Iterable[str]) -> None:
    """Both as tips and as exclusions, each ready for `git rev-list --stdin`."""
    distinct = sorted(set(tips))
    keep(repo.state_dir / "seen-tips", "".join(f"{tip}\n" for tip in distinct))
    keep(repo.state_dir / "not-seen-tips", "".join(f"^{tip}\n" for tip in distinct))


def mark_indexed(repo: Repo, tips: Iterable[str]) -> None:
    keep(repo.state_dir / "indexed-tips", "\n".join(tips))


def is_indexed(repo: Repo, tips: Iterable[str]) -> bool:
    return (_held(repo.state_dir / "indexed-tips") or "") == "\n".join(tips)


def reads_every_commit(repo: Repo, plugins: Plugins) -> bool:
    """Whether a plugin may find records in a commit without trailers. Tells the shim as well."""
    names = plugins.implementing("memo_capture")
    mark = repo.state_dir / "capture-plugins"
    if names or mark.exists():
        keep(mark, "\n".join(names))
    return bool(names)


def keep(file: Path, text: str) -> None:
    """Make `file` hold `text`, in one step, and without a write if it already does."""
    if _held(file) != text:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_suffix(f".{os.getpid()}")
        draft.write_bytes(text.encode())
        draft.replace(file)


def _held(file: Path) -> str | None:
    return file.read_bytes().decode(errors="replace") if file.is_file() else None
