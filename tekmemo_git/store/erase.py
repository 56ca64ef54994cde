"""Taking a purged row's text out of history, and out of what git keeps beside it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from tekmemo_git.git.refs import PENDING, SHARED, TRACKING_PREFIX
from tekmemo_git.model.encoding import digest
from tekmemo_git.model.rows import EventRow
from tekmemo_git.store.draft import Draft
from tekmemo_git.store.store import Store
from tekmemo_git.store.tables import EVENTS, FORGETTABLE
from tekmemo_git.system.terminal import progress

# A rewritten commit names the one that it replaces, so that an old clone can find its merge base.
# It gives a hash of the id, since a host may still serve the old commit to anyone who knows it.
_REPLACES = "Replaces: "


def scrub(draft: Draft, key: str, events: Iterable[EventRow]) -> None:
    """Remove a row, any broken copy of it, and what the given events of the ledger say of it."""
    for table in FORGETTABLE:
        prefix = draft.prefix_of(table, key)
        for name, entry in list(draft.page(table, prefix).items()):
            if name == key or (entry.row is None and key in entry.text):
                draft.discard(table, prefix, name)
    for event in events:
        if event["metadata"].get("id") == key and draft.get(EVENTS, event["id"]):
            scrubbed: EventRow = {**event, "summary": "[purged]", "metadata": {"id": key}}
            draft.put(EVENTS, scrubbed)


def rewrite_history(store: Store, tip: str, keys: Sequence[str]) -> str:
    """The same history, with the same authors and dates, as if `keys` had never been written."""
    events = [row for row in store.snapshot(tip).rows(EVENTS) if row["metadata"].get("id") in keys]
    fields = "--format=%H%x01%P%x01%an%x01%ae%x01%aI%x01%B"
    log = store.repo.text(
        "log", "-z", "--no-show-signature", "--topo-order", "--reverse", fields, tip
    )
    rewritten: dict[str, str] = {}
    for entry in progress(log.split("\0")[:-1], "Rewriting"):
        old, old_parents, name, email, date, message = entry.split("\x01", 5)
        draft = store.draft(old)
        for key in keys:
            scrub(draft, key, events)
        parents = [rewritten[parent] for parent in old_parents.split()]
        rewritten[old] = old
        if draft.changed or parents != old_parents.split():
            author = {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": email, "GIT_AUTHOR_DATE": date}
            message = f"{message.rstrip()}\n\n{_REPLACES}{digest(old)}"
            rewritten[old] = store.new_commit(draft.write_tree(), parents, message, author=author)
    return rewritten[tip]


def base_across_purge(store: Store, older: str, newer: str) -> str | None:
    """The last commit of the older history that the newer one has, as it is or rewritten."""
    known = set(store.repo.text("log", "--no-show-signature", "--format=%H %B", newer).split())
    candidates = store.repo.text("rev-list", "--topo-order", older).split()
    return next((each for each in candidates if each in known or digest(each) in known), None)


def replace_history(
    store: Store, tips: Mapping[str, str], new_tip: str, keys: Iterable[str]
) -> int:
    """Move the shared ref to a purged history, and let go of the old one. Needs the lock.

    Gives the number of old files that are packed, which only git's garbage collection removes.
    """
    moves = {SHARED: (new_tip, tips.get(SHARED))}
    if PENDING in tips:
        # Shared records passed through here, and this ref's history is of no use to anyone.
        pending = store.draft(tips[PENDING])
        for key in keys:
            scrub(pending, key, pending.rows(EVENTS))
        root = store.new_commit(pending.write_tree(), [], "purge", shared=False)
        moves[PENDING] = (root, tips[PENDING])
    store.move(moves, "purge")
    for ref in store.repo.refs(SHARED, PENDING, TRACKING_PREFIX):
        store.repo.run("reflog", "expire", "--expire=all", ref, check=False)
    return _delete_loose_blobs(store, list(tips.values()))


def _delete_loose_blobs(store: Store, old_tips: list[str]) -> int:
    """Only the old history's own: `git prune` would also take the user's dangling work."""
    listing = ("rev-list", "--objects", "--no-object-names", "--missing=allow-any")
    blobs = (*listing, "--filter=object:type=blob", "--filter-provided-objects")
    orphans = set(store.repo.text(*blobs, *old_tips).split()) if old_tips else set()
    orphans -= set(store.repo.text(*blobs, "--all", "--reflog", "--indexed-objects").split())
    for blob in orphans:
        (store.repo.objects_dir / blob[:2] / blob[2:]).unlink(missing_ok=True)
    local = store.repo.text("cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
    return len(orphans.intersection(local.split()))
