"""Why a read found nothing, when the cause is not the question."""

from tekmemo_git.git.refs import SHARED, tracking_tips
from tekmemo_git.git.remote import remotes
from tekmemo_git.records.workspace import Workspace, retry_on_damage


@retry_on_damage
def why_empty(workspace: Workspace) -> str | None:
    if cause := not_fetched(workspace):
        return cause
    if workspace.index().is_empty():
        return 'memory is empty; start with `git memo remember "…"` or `git memo backfill`'
    return None


def not_fetched(workspace: Workspace) -> str | None:
    repo, tips = workspace.repo, workspace.tips.memory()
    has_memory = SHARED in tips or tracking_tips(tips)
    if not has_memory and repo.setting("memo.remote") is None and remotes(repo):
        return "memory is not fetched in this clone; `git memo init` brings it from the remote"
    return None


def why_no_match(workspace: Workspace, ask: str) -> str:
    """`ask` is what the reader would type to search the evidence too."""
    cause = why_empty(workspace) or "nothing in memory matches that"
    return f"{cause}; `{ask}` searches history, comments and docs too"
