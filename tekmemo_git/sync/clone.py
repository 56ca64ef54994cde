"""All that a sync does: catch up with history, fetch what is followed, and exchange memory."""

from __future__ import annotations

from functools import partial

from tekmemo_git.git.remote import remotes
from tekmemo_git.ingestion.update import update
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.search.recall.search import warm
from tekmemo_git.sync.branches import follow_remote_branches
from tekmemo_git.sync.exchange import Synced, sync
from tekmemo_git.sync.follow import fetch_followed, followed_urls


def sync_clone(workspace: Workspace) -> Synced:
    update(workspace)
    fetch_followed(workspace)
    result = Synced(remote=None, received=False, sent=False)
    if remotes(workspace.repo) or not followed_urls(workspace.repo):
        result = sync(workspace, before_sending=partial(follow_remote_branches, workspace))
    warm(workspace)
    return result
