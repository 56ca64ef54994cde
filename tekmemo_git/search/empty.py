"""Why a read found nothing, when the cause is not the question."""

from tekmemo_git.git.refs import SHARED
from tekmemo_git.records.workspace import Workspace, retry_on_damage


@retry_on_damage
def why_empty(workspace: Workspace) -> str | None:
    index, repo = workspace.index(), workspace.repo
    if index.state(SHARED) is None and repo.setting("memo.remote") is None and repo.text("remote"):
        return "memory is not fetched in this clone; `git memo init` brings it from the remote"
    if index.is_empty():
        return 'memory is empty; start with `git memo remember "…"` or `git memo backfill`'
    return None


def why_no_match(workspace: Workspace, ask: str) -> str:
    """`ask` is what the reader would type to search the evidence too."""
    cause = why_empty(workspace) or "nothing in memory matches that"
    return f"{cause}; `{ask}` searches history, comments and docs too"
