"""Saying why a read found nothing."""

from collections.abc import Sequence

from tekmemo_git.errors import UsageError
from tekmemo_git.refs import SHARED
from tekmemo_git.rows import KINDS
from tekmemo_git.terminal import notice
from tekmemo_git.workspace import Workspace


def explain_empty(workspace: Workspace, otherwise: str) -> None:
    index = workspace.index()
    if index.state(SHARED) is None and _never_fetched(workspace):
        notice("memory is not fetched in this clone; `git memo init` brings it from the remote")
    elif not index.rows("1 LIMIT 1"):
        notice('memory is empty; start with `git memo remember "…"` or `git memo backfill`')
    else:
        notice(otherwise)


def require_known_kinds(workspace: Workspace, kinds: Sequence[str]) -> None:
    """A misspelt kind would otherwise look like an empty memory."""
    for kind in (kind.lower() for kind in kinds if kind.lower() not in KINDS):
        if not workspace.index().rows("type = 'node' AND lower(kind) = ? LIMIT 1", kind):
            raise UsageError(f"unknown kind {kind!r}; use {', '.join(KINDS)} or a node's type")


def _never_fetched(workspace: Workspace) -> bool:
    repo = workspace.repo
    return bool(repo.text("remote")) and repo.setting("memo.remote") is None
