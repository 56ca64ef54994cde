"""Questions about the graph."""

from __future__ import annotations

from tekmemo_git.graph import picture
from tekmemo_git.graph.derive import AUTHORSHIP
from tekmemo_git.graph.keys import missing
from tekmemo_git.graph.node_types import canonical, known_as, stored_types
from tekmemo_git.graph.profile import profile
from tekmemo_git.graph.tables import backlog
from tekmemo_git.graph.view import Graph
from tekmemo_git.graph.walk import similar, walk
from tekmemo_git.index.index import Index
from tekmemo_git.model.people import PROFILE, person
from tekmemo_git.model.rows import Row
from tekmemo_git.records.workspace import Workspace, retry_on_damage

_QUICKLY_DERIVED = 2_000
# Joined to no other node or record. An entity is no company, and a profile needs none.
_ORPHAN = f"""kind != 'user'
    AND NOT EXISTS (SELECT 1 FROM facets WHERE name = 'end' AND value = docs.key)
    AND NOT EXISTS (SELECT 1 FROM graph_links WHERE target = docs.key)
    AND NOT EXISTS (SELECT 1 FROM graph_links JOIN docs AS other ON other.key = target
        WHERE source = docs.key AND label != '{AUTHORSHIP}')"""
_MOST_CONNECTED = """
SELECT key, sum(number) FROM (
    SELECT target AS key, count(*) AS number FROM graph_links WHERE label != ? GROUP BY 1
    UNION ALL SELECT value, count(*) FROM facets WHERE name = 'end' GROUP BY 1
) GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5
"""


@retry_on_damage
def get_node(workspace: Workspace, key: str) -> Row:
    """A node with its stored `edges` and, for a user, the `profile` that their records give."""
    index = workspace.index()
    meant = person(workspace.repo.identity())[0] if key == PROFILE else key
    node = index.get(meant, "node") or _unstored_user(workspace, meant)
    if node is None:
        raise missing(index, key)
    node["edges"] = index.with_facet("end", meant)
    if node["node_type"] == "user":
        node["profile"] = profile(Graph(workspace), meant)
    return node


@retry_on_damage
def list_nodes(
    workspace: Workspace,
    node_type: str | None = None,
    orphans: bool = False,
    limit: int | None = None,
) -> list[Row]:
    """Stored nodes, by key."""
    index = Graph(workspace).index if orphans else workspace.index()
    where = f"type = 'node' AND (?1 IS NULL OR kind = ?1) AND {_ORPHAN if orphans else 1}"
    name = node_type and _type_name(workspace, node_type)
    return index.rows(f"{where} ORDER BY key LIMIT ?2", name, limit or -1)


@retry_on_damage
def related(workspace: Workspace, key: str, depth: int = 1, limit: int | None = None) -> Row:
    """Gives `{node, results, omitted, similar}`. `key` may also be a name, a tag or a path."""
    graph = Graph(workspace)
    start = graph.find(key)
    found = walk(graph, start["key"], depth)
    shown = found[:limit]
    listed = {each["key"] for each in shown}
    alike = [each for each in similar(graph, start["key"]) if each["key"] not in listed]
    return {"node": start, "results": shown, "omitted": len(found) - len(shown), "similar": alike}


@retry_on_damage
def overview(workspace: Workspace) -> Row:
    """Never slow: while much waits to be derived, what needs that is None or empty."""
    index = workspace.index()
    sql = "SELECT kind, count(*) FROM docs WHERE type = 'node' GROUP BY 1 ORDER BY 2 DESC, 1"
    types = dict(index.db.execute(sql))
    edges = _count(index, "docs WHERE type = 'edge'")
    stored = {"nodes": sum(types.values()), "types": types, "edges": edges}
    if backlog(index) > _QUICKLY_DERIVED:
        return stored | {"orphans": None, "entities": None, "mostConnected": []}
    graph = Graph(workspace)
    ranked = dict(graph.db.execute(_MOST_CONNECTED, (AUTHORSHIP,)))
    vertices = graph.vertices(ranked)
    return stored | {
        "orphans": _count(graph.index, f"docs WHERE type = 'node' AND {_ORPHAN}"),
        "entities": _count(graph.index, "graph_entities WHERE node_type != 'user'"),
        "mostConnected": [vertices[k] | {"degree": n} for k, n in ranked.items() if k in vertices],
    }


@retry_on_damage
def whole_graph(
    workspace: Workspace,
    key: str | None = None,
    *,
    depth: int = 2,
    derived: bool = True,
    limit: int | None = None,
) -> Row:
    """Gives `{nodes, edges, omitted}`: the graph, or with `key` what lies within `depth` of it.

    With `limit`, the picture is thinned to be readable: that many records join the stored graph,
    or that many nodes surround `key`.
    """
    graph = Graph(workspace)
    if key is None:
        return picture.everything(graph, derived, limit)
    return picture.around(graph, graph.find(key)["key"], depth, derived, limit)


def _count(index: Index, rows: str) -> int:
    return int(index.db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])


def _type_name(workspace: Workspace, typed: str) -> str:
    name = canonical(typed)
    in_use = workspace.index().rows("type = 'node' AND kind = ? LIMIT 1", name)
    return name if in_use else known_as(typed, stored_types(workspace))


def _unstored_user(workspace: Workspace, key: str) -> Row | None:
    """Someone who has written records and no node has a profile all the same."""
    found = Graph(workspace).vertices([key]).get(key) if key.startswith("user_") else None
    if found is None or found["node_type"] != "user":
        return None
    return {
        "key": key,
        "description": found["label"],
        "node_type": "user",
        "data": {},
        "derived": True,
    }
