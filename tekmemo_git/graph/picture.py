"""Choosing the part of the graph that makes a readable picture."""

from __future__ import annotations

from collections import Counter
from typing import TypedDict

from tekmemo_git.graph.view import Graph, Vertex
from tekmemo_git.graph.walk import walk
from tekmemo_git.model.rows import EdgeRow

# Up to this many links to entities, every one is drawn.
_SMALL = 30
_ENTITIES_EACH = 3


class Picture(TypedDict):
    nodes: list[Vertex]
    edges: list[EdgeRow]
    omitted: int


def everything(graph: Graph, derived: bool, limit: int | None) -> Picture:
    """The whole stored graph, and the `limit` best connected records with what they share."""
    edges: list[EdgeRow] = [{**edge, "derived": False} for edge in graph.index.edges()]
    keys = graph.index.node_keys() + [key for edge in edges for key in edge["nodes"]]
    if not derived:
        return _picture(graph, keys, edges, 0)
    records = graph.links.records_by_connection()
    keys += records[:limit]
    links = graph.links.leaving(keys)
    edges += links if limit is None else _thinned(graph, links, len(set(keys)))
    keys += [edge["nodes"][1] for edge in edges if edge["derived"]]
    return _picture(graph, keys, edges, len(set(records) - set(keys)))


def around(graph: Graph, start: str, depth: int, derived: bool, limit: int | None) -> Picture:
    found = walk(graph, start, depth, derived)
    keys = [start, *(each["key"] for each in found[:limit])]
    edges = {edge["id"]: edge for key in keys for edge in graph.stored_edges(key)}
    links = [edge for each in found[:limit] for edge in each["edges"] if edge["derived"]]
    return _picture(graph, keys, [*edges.values(), *links], len(found) + 1 - len(keys))


def _picture(graph: Graph, keys: list[str], edges: list[EdgeRow], omitted: int) -> Picture:
    found = graph.vertices(keys)
    return {
        "nodes": [found[key] for key in dict.fromkeys(keys) if key in found],
        "edges": [edge for edge in edges if all(end in found for end in edge["nodes"])],
        "omitted": omitted,
    }


def _thinned(graph: Graph, links: list[EdgeRow], sources: int) -> list[EdgeRow]:
    """Each source keeps the few entities that group it with others, but not with everything."""
    named = Counter(link["nodes"][1] for link in links)
    entities = {key for key, each in graph.vertices(named).items() if each["origin"] == "entity"}
    if sum(named[key] for key in entities) <= _SMALL:
        return links
    shared: dict[str, list[EdgeRow]] = {}
    for link in links:
        source, target = link["nodes"]
        if target in entities and named[target] > 1:
            shared.setdefault(source, []).append(link)
    chosen = []
    for own in shared.values():
        telling = [link for link in own if named[link["nodes"][1]] <= max(6, sources // 3)]
        chosen += telling[:_ENTITIES_EACH] or own[:1]
    drawn = Counter(link["nodes"][1] for link in chosen)
    direct = [link for link in links if link["nodes"][1] not in entities]
    return direct + [link for link in chosen if drawn[link["nodes"][1]] > 1]
