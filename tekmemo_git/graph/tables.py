"""The derived graph, kept in the index and caught up only when someone reads it.

Triggers note each key that changes, so a write pays one small insert, and nothing at all until
the graph has first been read. A change to the rules needs a new version of the index.
"""

from __future__ import annotations

import json
from collections.abc import Iterable

from tekmemo_git.graph.derive import Names, derive
from tekmemo_git.graph.names import names_of, plain
from tekmemo_git.index.index import Index
from tekmemo_git.index.terms import index_terms
from tekmemo_git.system.terminal import progress

_SCHEMA = (
    "CREATE TABLE graph_changed (key TEXT PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE graph_links (source TEXT, target TEXT, label TEXT, place INTEGER,"
    " PRIMARY KEY (source, target)) WITHOUT ROWID",
    "CREATE INDEX graph_links_by_target ON graph_links (target, label)",
    "CREATE TABLE graph_entities (key TEXT PRIMARY KEY, label TEXT, node_type TEXT, name TEXT)"
    " WITHOUT ROWID",
    "CREATE INDEX graph_entities_by_name ON graph_entities (name)",
    "CREATE TABLE graph_names (key TEXT, name TEXT, capital INTEGER, PRIMARY KEY (key, name))"
    " WITHOUT ROWID",
    *(
        f"CREATE TRIGGER graph_{event} AFTER {event} ON docs WHEN {row}.type != 'edge'"
        f" BEGIN INSERT OR IGNORE INTO graph_changed VALUES ({row}.key); END"
        for event, row in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old"))
    ),
    "INSERT OR IGNORE INTO graph_changed SELECT key FROM docs WHERE type != 'edge'",
)
EACH = "(SELECT value FROM json_each(?))"
_TOUCH = "INSERT OR IGNORE INTO graph_changed "
# Small enough that a writer, who needs the same lock, never waits long.
_BATCH = 1_000


def backlog(index: Index) -> int:
    """How many records and nodes have changed since the graph was last derived."""
    rows = "graph_changed" if index.state("graph") else "docs WHERE type != 'edge'"
    return int(index.db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])


def catch_up(index: Index) -> None:
    if not index.state("graph"):
        _create(index)
    if backlog(index) > _BATCH:
        # All names first, or each batch would send the earlier ones round again.
        with index.writing():
            _update_names(index, _changed(index, -1))
        for _ in progress(range(backlog(index) // _BATCH), "Deriving the graph"):
            _derive_batch(index)
    while backlog(index):
        _derive_batch(index)


def _changed(index: Index, limit: int) -> list[str]:
    return [key for (key,) in index.db.execute("SELECT key FROM graph_changed LIMIT ?", (limit,))]


def _create(index: Index) -> None:
    with index.writing():
        if not index.state("graph"):
            for statement in _SCHEMA:
                index.db.execute(statement)
            index.set_state("graph", 1)


def _derive_batch(index: Index) -> None:
    with index.writing():
        keys = _changed(index, _BATCH)
        _update_names(index, keys)
        names = Names(index.db.execute("SELECT name, key, capital FROM graph_names").fetchall())
        former = {target for key in keys for target in _relink(index, key, names)}
        index.db.executemany(
            "DELETE FROM graph_entities WHERE key = ?1"
            " AND NOT EXISTS (SELECT 1 FROM graph_links WHERE target = ?1)",
            zip(former),
        )
        index.db.executemany("DELETE FROM graph_changed WHERE key = ?", zip(keys))


def _update_names(index: Index, keys: list[str]) -> None:
    """When a node gains or loses a name, whatever uses that name is derived again."""
    nodes = index.rows(f"+type = 'node' AND key IN {EACH}", json.dumps(keys))
    wanted = {(node["key"], *name) for node in nodes for name in names_of(node)}
    stored = set(
        index.db.execute(f"SELECT * FROM graph_names WHERE key IN {EACH}", (json.dumps(keys),))
    )
    for key, name, _ in stored - wanted:
        index.db.execute("DELETE FROM graph_names WHERE key = ? AND name = ?", (key, name))
        index.db.execute(f"{_TOUCH} SELECT source FROM graph_links WHERE target = ?", (key,))
    index.db.executemany("INSERT INTO graph_names VALUES (?, ?, ?)", wanted - stored)
    _touch_users_of(index, {name for _, name, _ in wanted - stored})


def _touch_users_of(index: Index, names: Iterable[str]) -> None:
    for name in names:
        index.db.execute(
            f"{_TOUCH} SELECT source FROM graph_entities JOIN graph_links ON target = key"
            " WHERE name = ?",
            (name,),
        )
        # In a script without spaces, each character starts a term of the index.
        terms = " ".join(
            f'"{each}"' + "*" * (not each.isascii()) for each in index_terms(name).split()
        )
        index.db.execute(
            f"{_TOUCH} SELECT key FROM words JOIN docs ON doc = words.rowid"
            " WHERE words MATCH ? AND type != 'edge'",
            (terms,),
        )


def _relink(index: Index, key: str, names: Names) -> list[str]:
    """Gives the targets that `key` had before."""
    db = index.db
    former = [t for (t,) in db.execute("SELECT target FROM graph_links WHERE source = ?", (key,))]
    db.execute("DELETE FROM graph_links WHERE source = ?", (key,))
    for row in index.rows("key = ? AND +type != 'edge' AND searchable LIMIT 1", key):
        links = [link for link in derive(row, names) if link.target != key]
        rows = [(key, link.target, link.label, place) for place, link in enumerate(links)]
        db.executemany("INSERT INTO graph_links VALUES (?, ?, ?, ?)", rows)
        # The least spelling wins, so that the order of arrival does not matter.
        db.executemany(
            "INSERT INTO graph_entities VALUES (?, ?, ?, ?) ON CONFLICT (key) DO UPDATE"
            " SET label = excluded.label WHERE excluded.label < label",
            [(*link.entity, plain(link.entity.label)) for link in links if link.entity],
        )
    return former
