"""Choosing the part of the graph that makes a readable picture."""

from __future__ import annotations

import json
from collections import Counter

from tekmemo_git.graph.derive import AUTHORSHIP
from tekmemo_git.graph.tables import EACH
from tekmemo_git.graph.view import Graph, derived_edge
from tekmemo_git.graph.walk import walk
from tekmemo_git.model.rows import Row

# Up to this many links to entities, every one is drawn.
_SMALL = 30
_ENTITIES_EACH = 3
_BEST_CONNECTED = """
WITH shared AS (SELECT target FROM graph_links WHERE label != ?1 GROUP BY 1 HAVING count(*) > 1)
SELECT key FROM docs WHERE type = 'record' AND searchable AND status IN ('active', 'proposed')
ORDER BY (SELECT count(*) FROM graph_links WHERE source = key AND +target IN shared) DESC,
    created DESC, key
"""


def everything(graph: Graph, derived: bool, limit: int | None) -> Row:
    """The whole stored graph, and the `limit` best connected records with what they share."""
    edges = [
        {**e, "derived": False} for e in graph.index.rows("type = 'edge' ORDER BY created, key")
    ]
    sql = "SELECT key FROM docs WHERE type = 'node' ORDER BY created, key"
    keys = [key for (key,) in graph.db.execute(sql)] + [k for e in edges for k in e["nodes"]]
    if not derived:
        return _picture(graph, keys, edges, 0)
    records = [key for (key,) in graph.db.execute(_BEST_CONNECTED, (AUTHORSHIP,))]
    keys += records[:limit]
    links = _links_from(graph, keys)
    edges += links if limit is None else _thinned(graph, links, len(set(keys)))
    keys += [edge["nodes"][1] for edge in edges if edge["derived"]]
    return _picture(graph, keys, edges, len(set(records) - set(keys)))


def around(graph: Graph, start: str, depth: int, derived: bool, limit: int | None) -> Row:
    found = walk(graph, start, depth, derived)
    keys = [start, *(each["key"] for each in found[:limit])]
    edges = {edge["id"]: edge for key in keys for edge in graph.stored_edges(key)}
    links = [edge for each in found[:limit] for edge in each["edges"] if edge["derived"]]
    return _picture(graph, keys, [*edges.values(), *links], len(found) + 1 - len(keys))


def _picture(graph: Graph, keys: list[str], edges: list[Row], omitted: int) -> Row:
    found = graph.vertices(keys)
    return {
        "nodes": [found[key] for key in dict.fromkeys(keys) if key in found],
        "edges": [edge for edge in edges if all(end in found for end in edge["nodes"])],
        "omitted": omitted,
    }


def _links_from(graph: Graph, keys: list[str]) -> list[Row]:
    sql = (
        f"SELECT source, target, label FROM graph_links WHERE source IN {EACH} AND label != ?"
        " ORDER BY source, place"
    )
    return [derived_edge(*each) for each in graph.db.execute(sql, (json.dumps(keys), AUTHORSHIP))]


def _thinned(graph: Graph, links: list[Row], sources: int) -> list[Row]:
    """Each source keeps the few entities that group it with others, but not with everything."""
    named = Counter(link["nodes"][1] for link in links)
    entities = {key for key, each in graph.vertices(named).items() if each["origin"] == "entity"}
    if sum(named[key] for key in entities) <= _SMALL:
        return links
    shared: dict[str, list[Row]] = {}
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
