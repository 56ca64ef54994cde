"""All that `git memo sync` does: catch up with history, exchange memory, warm the index."""

from tekmemo_git.ingestion.reconcile import reconcile
from tekmemo_git.model.rows import Row
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.search.recall.search import warm
from tekmemo_git.sync.exchange import sync


def sync_clone(workspace: Workspace) -> Row:
    reconcile(workspace)
    result = sync(workspace)
    warm(workspace)
    return result
