"""Taking a purged row's text out of history."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from tekmemo_git.git.refs import PENDING, SHARED, TRACKING_PREFIX
from tekmemo_git.model.encoding import compact_json, digest
from tekmemo_git.model.rows import PURGED, EventRow
from tekmemo_git.store.draft import Draft
from tekmemo_git.store.notes_format import TITLE
from tekmemo_git.store.objects import Blob
from tekmemo_git.store.store import Store
from tekmemo_git.store.tables import EDGES, EVENTS, FOLDER, FORGETTABLE, NODES, NOTES, AnyTable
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
            draft.put(EVENTS, _blanked(event))


def rewrite_history(store: Store, tip: str, keys: Sequence[str]) -> str:
    """The same history, with the same authors and dates, as if `keys` had never been written."""
    scrubber = _Scrubber(store, tip, keys)
    fields = "--format=%H%x01%T%x01%P%x01%an <%ae> %ad%x01%B"
    options = ("-z", "--no-show-signature", "--date=raw", "--topo-order", "--reverse", fields)
    rewritten: dict[str, str] = {}
    for entry in progress(store.repo.text("log", *options, tip).split("\0")[:-1], "Rewriting"):
        old, old_tree, old_parents, author, message = entry.split("\x01", 4)
        tree, parents = scrubber.tree_for(old), [rewritten[each] for each in old_parents.split()]
        rewritten[old] = old
        if tree != old_tree or parents != old_parents.split():
            message = f"{message.rstrip()}\n\n{_REPLACES}{digest(old)}"
            rewritten[old] = store.copy_commit(tree, parents, author, message)
    return rewritten[tip]


class _Scrubber:
    """Most commits share their pages, so each version of a page is scrubbed once."""

    def __init__(self, store: Store, tip: str, keys: Sequence[str]) -> None:
        self._store, self._keys = store, keys
        events = store.snapshot(tip).rows(EVENTS)
        self._rows: list[tuple[AnyTable, str]] = [(t, key) for t in FORGETTABLE for key in keys]
        self._rows += [(EVENTS, row["id"]) for row in events if row["metadata"].get("id") in keys]
        self._pages: dict[str, Blob] = {}

    def tree_for(self, commit: str) -> str:
        snapshot, files = self._store.snapshot(commit), {}
        for table, prefix in {(t, snapshot.prefix_of(t, key)) for t, key in self._rows}:
            if (blob := snapshot.blob(table, prefix)) and (new := self._page(table, blob)) != blob:
                files[f"{FOLDER}/{table.page_path(prefix)}"] = new
        return self._store.objects.new_tree(snapshot.root, files) if files else str(snapshot.tree)

    def _page(self, table: AnyTable, blob: Blob) -> Blob:
        if blob.id not in self._pages:
            objects = self._store.objects
            old = table.entries_in(objects.read(blob))
            new = [text for each in old if (text := _scrubbed(table, each, self._keys))]
            data = table.join(new).encode(errors="surrogateescape")
            self._pages[blob.id] = blob._replace(
                id=objects.write("blob", data) if new != old else blob.id
            )
        return self._pages[blob.id]._replace(name=blob.name)


def _scrubbed(table: AnyTable, entry: str, keys: Sequence[str]) -> str:
    """What is left of one entry of a page. Only one that names a key is parsed."""
    if not any(key in entry or compact_json(key) in entry for key in keys):
        return entry
    try:
        row = table.read_row(entry)
    except (ValueError, RecursionError):
        return ""
    if table is EVENTS:
        return table.encode(_blanked(row)) if row["metadata"].get("id") in keys else entry
    return "" if row[table.key] in keys else entry


def _blanked(event: EventRow) -> EventRow:
    if event["type"] == PURGED:
        return event
    return {**event, "summary": "[purged]", "metadata": {"id": event["metadata"]["id"]}}


def holds_text(data: bytes, keys: Sequence[str]) -> bool:
    """Whether `data` is a page of memory from which a purge of `keys` would take anything."""
    tables = (NOTES,) if data.startswith(b"#") else (EVENTS, NODES, EDGES)
    is_page = data.startswith((b"{", TITLE.strip().encode()))
    for entry in tables[0].entries_in(data) if is_page else ():
        for table in (
            tables if any(key in entry or compact_json(key) in entry for key in keys) else ()
        ):
            with suppress(ValueError, RecursionError):
                table.read_row(entry)
                if _scrubbed(table, entry, keys) != entry:
                    return True
    return False


def base_across_purge(store: Store, older: str, newer: str) -> str | None:
    """The last commit of the older history that the newer one has, as it is or rewritten."""
    known = set(store.repo.text("log", "--no-show-signature", "--format=%H %B", newer).split())
    candidates = store.repo.text("rev-list", "--topo-order", older).split()
    return next((each for each in candidates if each in known or digest(each) in known), None)


def replace_history(
    store: Store, tips: Mapping[str, str], new_tip: str, keys: Iterable[str]
) -> None:
    """Move the shared ref to a purged history, and let go of the old one. Needs the lock."""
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
