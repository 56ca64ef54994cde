"""The stored and the derived graph, seen as one."""

from __future__ import annotations

from collections.abc import Collection
from typing import Required, TypedDict

from tekmemo_git.graph.keys import missing
from tekmemo_git.graph.names import plain
from tekmemo_git.graph.refresh import catch_up
from tekmemo_git.graph.technologies import by_name
from tekmemo_git.model.errors import NotFoundError, UsageError
from tekmemo_git.model.labels import headline
from tekmemo_git.model.people import PROFILE, person
from tekmemo_git.model.rows import EdgeRow, Json, RecordOrNode
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.system.terminal import one_line


class Vertex(TypedDict, total=False):
    key: Required[str]
    label: Required[str]
    node_type: Required[str]
    origin: Required[str]  # "node", "record" or "entity"
    derived: Required[bool]
    status: str
    pending: bool
    description: str
    enrichment: Json
    # How a walk or a count came to it.
    depth: int
    via: str
    edges: list[EdgeRow]
    namedBy: int
    shares: list[str]
    degree: int


class Graph:
    def __init__(self, workspace: Workspace) -> None:
        self._repo, self.index = workspace.repo, workspace.index()
        self.links = catch_up(self.index)

    def vertices(self, keys: Collection[str]) -> dict[str, Vertex]:
        """Leaves out a key that is not in the graph, such as a transient record's."""
        entities = (_vertex(*each, "entity") for each in self.links.entities(keys))
        return {
            each["key"]: each for each in (*entities, *map(_row_vertex, self.links.stored(keys)))
        }

    def stored_edges(self, key: str) -> list[EdgeRow]:
        return [{**edge, "derived": False} for edge in self.index.edges_at(key)]

    def edges(self, key: str, authored: bool = False) -> list[EdgeRow]:
        """Stored edges first. An author joins everything, so that link is followed on request."""
        return (
            self.stored_edges(key) + self.links.leaving([key]) + self.links.reaching(key, authored)
        )

    def find(self, typed: str) -> Vertex:
        """The vertex that a person means: by key, by the start of an id, or by name."""
        key = person(self._repo.identity())[0] if typed == PROFILE else typed
        if exact := self.vertices([key]):
            return exact[key]
        named = {} if typed == PROFILE else self.vertices(self._named(typed))
        if len(named) > 1:
            raise UsageError(f"{typed!r} names several things ({', '.join(named)}); give one key")
        return next(iter(named.values()), None) or self._record(typed)

    def _named(self, typed: str) -> list[str]:
        path = typed if typed.startswith(("/", "..")) else self._repo.path_from_root(typed)
        return self.links.named(typed, plain(by_name(typed) or typed), path)

    def _record(self, typed: str) -> Vertex:
        try:
            record = self.index.resolve(typed)
        except NotFoundError:
            raise missing(self.index, typed, "node, record or entity") from None
        if record["tier"] == "transient":
            raise NotFoundError(f"{record['id']} is transient, and so not in the graph")
        return _row_vertex(record)


def _vertex(key: str, label: str, node_type: str, origin: str) -> Vertex:
    derived = origin != "node"
    return {
        "key": key,
        "label": label,
        "node_type": node_type,
        "origin": origin,
        "derived": derived,
    }


def _row_vertex(row: RecordOrNode) -> Vertex:
    if "key" not in row:
        vertex = _vertex(row["id"], headline(row), row["kind"], "record")
        vertex["status"] = row["status"]
        return {**vertex, "pending": True} if "pending" in row else vertex
    vertex = _vertex(row["key"], one_line(row["description"][:400], 100), row["node_type"], "node")
    vertex["description"] = row["description"]
    return {**vertex, "enrichment": row["enrichment"]} if "enrichment" in row else vertex
