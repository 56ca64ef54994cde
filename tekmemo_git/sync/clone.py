"""All that a sync does: catch up with history, exchange memory, and follow deleted branches."""

from __future__ import annotations

from functools import partial

from tekmemo_git.ingestion.update import update
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.search.recall.search import warm
from tekmemo_git.sync.branches import follow_remote_branches
from tekmemo_git.sync.exchange import Synced, sync


def sync_clone(workspace: Workspace) -> Synced:
    update(workspace)
    result = sync(workspace, before_sending=partial(follow_remote_branches, workspace))
    warm(workspace)
    return result
