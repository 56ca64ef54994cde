"""Whether a hook can catch up at once, or must leave that to the background."""

from __future__ import annotations

import sqlite3
from contextlib import suppress

from tekmemo_git.git.refs import PENDING, SHARED
from tekmemo_git.git.repo import Repo
from tekmemo_git.records.workspace import Workspace

# Pages of up to 200 rows. The index takes this many in about half a second.
_FEW_PAGES = 32


def is_nearly_indexed(workspace: Workspace) -> bool:
    """Whether bringing the index up to date is quick."""
    repo = workspace.repo
    tips = {ref: tip for ref, tip in workspace.tips.memory().items() if ref != PENDING}
    indexed = _indexed_tips(workspace, tips)
    base = indexed.get(SHARED)
    fresh = {tip for ref, tip in tips.items() if tip not in (indexed.get(ref), base)}
    return all(_pages_between(repo, base, tip) <= _FEW_PAGES for tip in fresh)


def _indexed_tips(workspace: Workspace, tips: dict[str, str]) -> dict[str, str | None]:
    with suppress(sqlite3.DatabaseError, OSError):
        index = workspace.open_index()
        return {ref: index.state(ref) for ref in tips} | index.followed_tips()
    return {}


def _pages_between(repo: Repo, old: str | None, new: str) -> int:
    known = old and repo.commit_id(old)
    command = ("diff-tree", known, new) if known else ("ls-tree", new)
    return len(repo.text(command[0], "-r", "--name-only", *command[1:], check=False).split())
