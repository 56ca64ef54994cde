"""Taking a fetched tip into the shared ref. Nothing here uses the network."""

from __future__ import annotations

from tekmemo_git.errors import StoreError
from tekmemo_git.refs import SHARED
from tekmemo_git.store.merge import merge
from tekmemo_git.store.snapshot import Snapshot, changed_prefixes
from tekmemo_git.store.store import Store
from tekmemo_git.store.tables import TABLES

_MAX_PAGES = 100_000
_MAX_BYTES = 2 * 2**30


def absorb(store: Store, fetched: str) -> None:
    with store.locked() as tips:
        ours, theirs = store.snapshot(tips.get(SHARED)), store.snapshot(fetched)
        base = _merge_base(store, ours.commit, fetched)
        if base == fetched:
            return
        check_arrival(ours, theirs)
        if ours.commit in (None, base):
            merged = fetched
        else:
            draft = store.draft(ours.commit)
            merge(store.repo, draft, store.snapshot(base), theirs)
            merged = store.new_commit(draft.write_tree(), [ours.commit, fetched], "merge")
        store.move({SHARED: (merged, ours.commit)}, "merge fetched memory")


def check_arrival(ours: Snapshot, theirs: Snapshot) -> None:
    """Refuse a tip that lacks objects or is beyond all reason, before a page of it is read."""
    pages = size = 0
    for table in TABLES:
        for prefix in changed_prefixes(ours, theirs, table):
            for _, blob in theirs.blobs(table, prefix):
                pages, size = pages + 1, size + theirs.objects.size(blob)
                if pages > _MAX_PAGES or size > _MAX_BYTES:
                    raise StoreError("it is larger than any memory can be")


def _merge_base(store: Store, ours: str | None, theirs: str) -> str | None:
    return (ours and store.repo.text("merge-base", ours, theirs, check=False)) or None
