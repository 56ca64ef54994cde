"""The stored and the derived graph, seen as one."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator

from tekmemo_git.graph.derive import AUTHORSHIP
from tekmemo_git.graph.keys import missing
from tekmemo_git.graph.names import plain
from tekmemo_git.graph.tables import EACH, catch_up
from tekmemo_git.graph.technologies import by_name
from tekmemo_git.model.errors import NotFoundError, UsageError
from tekmemo_git.model.people import PROFILE, person
from tekmemo_git.model.rows import Row, headline
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.system.terminal import one_line


class Graph:
    """A vertex is `{key, label, node_type, origin, derived}`; an edge `{label, nodes, derived}`."""

    def __init__(self, workspace: Workspace) -> None:
        self._repo, self.index = workspace.repo, workspace.index()
        self.db = self.index.db
        catch_up(self.index)

    def vertices(self, keys: Iterable[str]) -> dict[str, Row]:
        """Leaves out a key that is not in the graph, such as a transient record's."""
        wanted = json.dumps(list(keys))
        sql = f"SELECT key, label, node_type FROM graph_entities WHERE key IN {EACH}"
        found = {
            key: _vertex(key, label, node_type, "entity")
            for key, label, node_type in self.db.execute(sql, (wanted,))
        }
        rows = self.index.rows(f"key IN {EACH} AND +type != 'edge' AND searchable", wanted)
        return found | {each["key"]: each for each in map(_row_vertex, rows)}

    def stored_edges(self, key: str) -> list[Row]:
        return [{**edge, "derived": False} for edge in self.index.with_facet("end", key)]

    def edges(self, key: str, authored: bool = False) -> Iterator[Row]:
        """Stored edges first. An author joins everything, so that link is followed on request."""
        yield from self.stored_edges(key)
        sql = "SELECT source, target, label FROM graph_links WHERE"
        outward = f"{sql} source = ? AND label != ? ORDER BY place"
        yield from (derived_edge(*each) for each in self.db.execute(outward, (key, AUTHORSHIP)))
        inward = self.db.execute(
            f"{sql} target = ? AND (label != ? OR ?)", (key, AUTHORSHIP, authored)
        )
        yield from (derived_edge(*each) for each in inward)

    def degrees(self, keys: Iterable[str]) -> dict[str, int]:
        """How many records and nodes have a derived link to each key."""
        sql = f"SELECT target, count(*) FROM graph_links WHERE target IN {EACH} GROUP BY 1"
        return dict(self.db.execute(sql, (json.dumps(list(keys)),)))

    def find(self, typed: str) -> Row:
        """The vertex that a person means: by key, by the start of an id, or by name."""
        key = person(self._repo.identity())[0] if typed == PROFILE else typed
        if exact := self.vertices([key]):
            return exact[key]
        named = {} if typed == PROFILE else self.vertices(self._named(typed))
        if len(named) > 1:
            raise UsageError(f"{typed!r} names several things ({', '.join(named)}); give one key")
        return next(iter(named.values()), None) or self._record(typed)

    def _named(self, typed: str) -> list[str]:
        name = plain(by_name(typed) or typed)
        queries = (
            ("SELECT key FROM graph_names WHERE name = ?", name),
            ("SELECT key FROM graph_entities WHERE key = 'path:' || ?", self._as_path(typed)),
            ("SELECT key FROM graph_entities WHERE label = ?", typed),
            ("SELECT key FROM graph_entities WHERE name = ?", name),
            ("SELECT key FROM graph_entities WHERE key = 'url:' || ?", typed.rstrip("/")),
            ("SELECT key FROM graph_entities WHERE substr(key, -length(?1)) = ?1", f"/{typed}"),
        )
        found = (self.db.execute(f"{sql} LIMIT 6", (value,)).fetchall() for sql, value in queries)
        return [key for (key,) in next(filter(None, found), ())]

    def _as_path(self, typed: str) -> str:
        return typed if typed.startswith(("/", "..")) else self._repo.path_from_root(typed)

    def _record(self, typed: str) -> Row:
        try:
            record = self.index.resolve(typed)
        except NotFoundError:
            raise missing(self.index, typed, "node, record or entity") from None
        if record["tier"] == "transient":
            raise NotFoundError(f"{record['id']} is transient, and so not in the graph")
        return _row_vertex(record)


def derived_edge(source: str, target: str, label: str) -> Row:
    return {"label": label, "nodes": [source, target], "derived": True}


def _vertex(key: str, label: str, node_type: str, origin: str) -> Row:
    derived = origin != "node"
    return {
        "key": key,
        "label": label,
        "node_type": node_type,
        "origin": origin,
        "derived": derived,
    }


def _row_vertex(row: Row) -> Row:
    if "key" not in row:
        marks = {name: row[name] for name in ("status", "pending") if name in row}
        return _vertex(row["id"], headline(row), row["kind"], "record") | marks
    label = one_line(row["description"][:400], 100)
    fields = {name: row[name] for name in ("description", "enrichment") if name in row}
    return _vertex(row["key"], label, row["node_type"], "node") | fields
