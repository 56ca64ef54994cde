"""Saying why a read found nothing."""

from tekmemo_git.refs import SHARED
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


def _never_fetched(workspace: Workspace) -> bool:
    repo = workspace.repo
    return bool(repo.text("remote")) and repo.setting("memo.remote") is None
