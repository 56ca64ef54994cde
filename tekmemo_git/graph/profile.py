"""What a person's records say of them. Derived when read, so it is current and cannot conflict."""

from __future__ import annotations

from collections import Counter

from tekmemo_git.graph.view import Graph
from tekmemo_git.model.rows import Json

_SHOWN = 10


def profile(graph: Graph, key: str) -> Json:
    written = graph.links.written_by(key)
    kinds = Counter(kind for _, type, kind, _ in written if type == "record")
    return {
        "records": kinds.total(),
        "kinds": dict(kinds.most_common()),
        "nodes": len(written) - kinds.total(),
        "lastActive": written[0][3] if written else None,
        "topics": graph.links.topics_of(key, _SHOWN),
        "preferences": _labels(graph, [each[0] for each in written if each[2] == "preference"]),
        "goals": _labels(graph, [each[0] for each in written if each[2] == "goal"]),
        "recent": _labels(graph, [each[0] for each in written[:3]]),
    }


def _labels(graph: Graph, keys: list[str]) -> list[Json]:
    found = graph.vertices(keys[:_SHOWN])
    return [{"key": key, "label": found[key]["label"]} for key in keys[:_SHOWN] if key in found]
