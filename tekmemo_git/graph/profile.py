"""What a person's records say of them. Derived when read, so it is current and cannot conflict."""

from __future__ import annotations

from collections import Counter

from tekmemo_git.graph.derive import AUTHORSHIP, SUPERSESSION
from tekmemo_git.graph.view import Graph
from tekmemo_git.model.rows import Row

_SHOWN = 10
_THEIRS = "(SELECT source FROM graph_links WHERE target = ?1 AND label = ?2)"


def profile(graph: Graph, key: str) -> Row:
    sql = f"SELECT key, type, kind, created FROM docs WHERE key IN {_THEIRS} ORDER BY created DESC"
    written = graph.db.execute(sql, (key, AUTHORSHIP)).fetchall()
    kinds = Counter(kind for _, type, kind, _ in written if type == "record")
    return {
        "records": kinds.total(),
        "kinds": dict(kinds.most_common()),
        "nodes": len(written) - kinds.total(),
        "lastActive": written[0][3] if written else None,
        "topics": _topics(graph, key),
        "preferences": _labels(graph, [each[0] for each in written if each[2] == "preference"]),
        "goals": _labels(graph, [each[0] for each in written if each[2] == "goal"]),
        "recent": _labels(graph, [each[0] for each in written[:3]]),
    }


def _topics(graph: Graph, key: str) -> list[str]:
    sql = (
        f"SELECT target FROM graph_links WHERE source IN {_THEIRS} AND label NOT IN (?2, ?3)"
        f" GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT {_SHOWN}"
    )
    return [target for (target,) in graph.db.execute(sql, (key, AUTHORSHIP, SUPERSESSION))]


def _labels(graph: Graph, keys: list[str]) -> list[Row]:
    found = graph.vertices(keys[:_SHOWN])
    return [{"key": key, "label": found[key]["label"]} for key in keys[:_SHOWN] if key in found]
