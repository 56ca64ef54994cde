"""Erasing a leaked record everywhere that we can reach. The one forced push."""

from __future__ import annotations

from tekmemo_git.evidence import current as evidence
from tekmemo_git.git.refs import SHARED, TRACKING_PREFIX
from tekmemo_git.git.remote import remotes
from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.rows import PURGED, Json, Tombstone, key_of
from tekmemo_git.records.change import Change
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.store.erase import replace_history, rewrite_history
from tekmemo_git.store.leftovers import delete_copies
from tekmemo_git.store.tables import EDGES, FORGETTABLE, FORGOTTEN
from tekmemo_git.sync.exchange import open_transport, pull


def purge(workspace: Workspace, key: str) -> Json:
    """If the remote refuses, nothing changes here either, so that the purge can be run again."""
    store, repo = workspace.store, workspace.repo
    transport = open_transport(repo) if remotes(repo) else None
    theirs = transport and pull(workspace, transport)
    workspace.index()
    index = workspace.index_for_writer()
    # What a model made from this one's text may repeat it.
    keys = [key, *map(key_of, index.made_from(key))]
    failure = None
    with store.locked() as tips:
        before = Change(store, workspace.plugins, index, tips, "user")
        rewritten = {SHARED: rewrite_history(store, tips[SHARED], keys)} if SHARED in tips else {}
        change = Change(store, workspace.plugins, index, rewritten, "user")
        for each in keys:
            _mark_purged(change, each, _last_generation(before, each))
        change.shared.set_epoch(change.shared.epoch + 1)
        tip = store.new_commit(change.shared.write_tree(), [change.shared.commit], "purge")
        if transport and theirs:
            transport.push(tip, replacing=theirs)
        # With `memo.remoteRef`, git has moved the remote-tracking branch, whose reflog remains.
        for ref in repo.text("for-each-ref", "--format=%(refname)", "--points-at", tip).split():
            if not ref.startswith(TRACKING_PREFIX):
                repo.run("reflog", "expire", "--expire=all", ref, check=False)
        replace_history(store, tips, tip, keys)
        workspace.discard_index()
        evidence.discard(repo)  # It may hold the text too, from a commit that was rewritten since.
        # Also what an earlier run marked, before it was killed.
        marked = [row["key"] for row in store.snapshot(tip).rows(FORGOTTEN) if row["purged"]]
        gone = [each for each in marked if not any(change.shared.get(t, each) for t in FORGETTABLE)]
        try:
            delete_copies(store, gone)
        except MemoError as error:
            failure = error
    workspace.tell_plugins("purge", change.events)
    if failure:
        raise failure
    remote = transport.remote if transport and theirs else None
    return {"id": key, "epoch": change.shared.epoch, "remote": remote, "packedObjects": 0}


def _mark_purged(change: Change, key: str, generation: int) -> None:
    change.shared.put(FORGOTTEN, Tombstone(key=key, generation=generation, purged=True))
    for edge in change.index.edges_at(key):
        change.add_tombstone(EDGES, edge)
    change.log(PURGED, "erased from history", {"id": key})


def _last_generation(change: Change, key: str) -> int:
    drafts = (change.shared, change.pending)
    rows = (draft.get(table, key) for draft in drafts for table in (*FORGETTABLE, FORGOTTEN))
    return max((int(row["generation"]) for row in rows if row), default=1)
