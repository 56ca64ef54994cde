"""Catching the derived graph up with the records and nodes that changed."""

from __future__ import annotations

from tekmemo_git.graph.derive import Names, derive
from tekmemo_git.graph.names import names_of, plain
from tekmemo_git.index.index import Index
from tekmemo_git.index.links import Links
from tekmemo_git.model.rows import NodeRow, key_of
from tekmemo_git.system.terminal import progress

# Small enough that a writer, who needs the same lock, never waits long.
_BATCH = 1_000


def catch_up(index: Index) -> Links:
    links = Links(index)
    links.create()
    if links.backlog() > _BATCH:
        # All names first, or each batch would send the earlier ones round again.
        with index.writing():
            _update_names(links, links.changed(), index.nodes())
        for _ in progress(range(links.backlog() // _BATCH), "Deriving the graph"):
            _derive_batch(index, links)
    while links.backlog():
        _derive_batch(index, links)
    return links


def _derive_batch(index: Index, links: Links) -> None:
    with index.writing():
        keys = links.changed(_BATCH)
        rows = links.stored(keys)
        _update_names(links, keys, [row for row in rows if "key" in row])
        names = Names(links.names())
        found = [
            (key_of(row), place, link)
            for row in rows
            for place, link in enumerate(derive(row, names))
            if link.target != key_of(row)
        ]
        entities = filter(None, (link.entity for *_, link in found))
        links.replace(
            keys,
            [(source, link.target, link.label, place) for source, place, link in found],
            [(*entity, plain(entity.label)) for entity in entities],
        )


def _update_names(links: Links, keys: list[str], nodes: list[NodeRow]) -> None:
    changed = set(keys)
    nodes = [node for node in nodes if node["key"] in changed]
    links.set_names(keys, {(node["key"], *name) for node in nodes for name in names_of(node)})
