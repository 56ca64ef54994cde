"""A snapshot with changes, which become a tree by rewriting only the pages that they touch."""

from __future__ import annotations

import json
from collections.abc import Iterator

from tekmemo_git.model.encoding import digest
from tekmemo_git.store.objects import Objects
from tekmemo_git.store.snapshot import Snapshot
from tekmemo_git.store.tables import CORE, FOLDER, MANIFEST, NOTES, AnyTable, Entry, Page, R, Table

PAGE_ROWS = 200


class Draft(Snapshot):
    def __init__(self, objects: Objects, commit: str | None) -> None:
        super().__init__(objects, commit)
        self._touched: set[tuple[AnyTable, str]] = set()
        self._files: dict[str, bytes | None] = {}

    @property
    def changed(self) -> bool:
        return bool(self._touched or self._files)

    def put(self, table: Table[R], row: R) -> None:
        self.set_entry(table, row[table.key], Entry(table.encode(row), row))

    def delete(self, table: AnyTable, key: str) -> None:
        self.discard(table, self.prefix_of(table, key), key)

    def set_entry(self, table: AnyTable, key: str, entry: Entry) -> None:
        prefix = self.prefix_of(table, key)
        page = self.page(table, prefix)
        if page.get(key) != entry:
            page[key] = entry
            self._touched.add((table, prefix))

    def discard(self, table: AnyTable, prefix: str, key: str) -> None:
        """Remove an entry from a known page. A broken entry's key does not lead to its page."""
        if self.page(table, prefix).pop(key, None):
            self._touched.add((table, prefix))

    def set_core(self, text: str) -> None:
        if text != self.core:
            self.core = text
            self._files[CORE] = text.encode()

    def set_epoch(self, epoch: int) -> None:
        self.manifest = {**self.manifest, "epoch": epoch}
        self._files[MANIFEST] = json.dumps(self.manifest).encode() + b"\n"

    def write_tree(self) -> str:
        if self.commit is None:
            self.set_epoch(self.epoch)
            self._files.setdefault(CORE, b"")
            self._touched.add((NOTES, ""))
        files = dict(self._files)
        for table, prefix in self._touched:
            files.update(_page_files(table, prefix, self.page(table, prefix)))
        inside = {f"{FOLDER}/{path}": data for path, data in files.items()}
        return self.objects.new_tree(self.root, inside)


def _page_files(table: AnyTable, prefix: str, page: Page) -> Iterator[tuple[str, bytes | None]]:
    if len(page) <= PAGE_ROWS:
        keep = page or not prefix
        yield table.page_path(prefix), table.write_page(list(page.values())) if keep else None
        return
    yield table.page_path(prefix), None
    parts: dict[str, Page] = {}
    for key, entry in page.items():
        parts.setdefault(digest(key)[: len(prefix) + 1], {})[key] = entry
    for longer, part in parts.items():
        yield from _page_files(table, longer, part)
