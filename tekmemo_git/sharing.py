"""All that `git memo sync` does: catch up with history, exchange memory, warm the index."""

from tekmemo_git.capture.reconcile import reconcile
from tekmemo_git.recall.search import warm
from tekmemo_git.rows import Row
from tekmemo_git.sync.exchange import sync
from tekmemo_git.workspace import Workspace


def sync_clone(workspace: Workspace) -> Row:
    reconcile(workspace)
    result = sync(workspace)
    warm(workspace)
    return result
