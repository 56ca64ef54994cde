"""Walking outward from one vertex."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from tekmemo_git.graph.view import Graph, Vertex
from tekmemo_git.index.links import SUPERSESSION
from tekmemo_git.model.rows import EdgeRow

_SIMILAR = 5
# Something that this many records name says nothing about any two of them.
_COMMONPLACE = 200


def walk(graph: Graph, start: str, depth: int, derived: bool = True) -> list[Vertex]:
    """Each vertex once, nearest and then most firmly joined first, with the edges that reach it."""
    found: list[Vertex] = []
    seen, frontier = {start}, [start]
    for distance in range(1, depth + 1):
        edges_of = partial(graph.edges, authored=distance == 1) if derived else graph.stored_edges
        reached, strength = _step(edges_of, frontier, seen)
        vertices = graph.vertices(reached)
        frontier = sorted((key for key in reached if key in vertices), key=lambda k: -strength[k])
        if not frontier:
            break
        seen.update(frontier)
        degrees = graph.links.degrees(frontier)
        for key in frontier:
            via, edges = reached[key][0][0], [edge for _, edge in reached[key]]
            found.append(
                vertices[key]
                | {"depth": distance, "via": via, "edges": edges, "namedBy": degrees.get(key, 0)}
            )
    return found


def similar(graph: Graph, key: str) -> list[Vertex]:
    """The records and nodes that name the same things, where a rare thing counts for most."""
    named = [each for each in graph.links.leaving([key]) if each["label"] != SUPERSESSION]
    degrees = graph.links.degrees(each["nodes"][1] for each in named)
    shared: dict[str, list[str]] = {}
    for target in sorted(degrees, key=degrees.__getitem__):
        for link in graph.links.reaching(target, True) if degrees[target] <= _COMMONPLACE else ():
            shared.setdefault(link["nodes"][0], []).append(target)
    shared.pop(key, None)
    best = sorted(shared, key=lambda other: -sum(1 / degrees[t] for t in shared[other]))[:_SIMILAR]
    vertices = graph.vertices(best)
    return [vertices[other] | {"shares": shared[other]} for other in best if other in vertices]


def _step(
    edges_of: Callable[[str], Iterable[EdgeRow]], frontier: list[str], seen: set[str]
) -> tuple[dict[str, list[tuple[str, EdgeRow]]], dict[str, float]]:
    reached: dict[str, list[tuple[str, EdgeRow]]] = {}
    strength: dict[str, float] = {}
    for origin in frontier:
        edges = list(edges_of(origin))
        for edge in edges:
            for end in (end for end in edge["nodes"] if end not in seen):
                reached.setdefault(end, []).append((origin, edge))
                weight = 1 / len(edges) if edge["derived"] else 2
                strength[end] = strength.get(end, 0) + weight
    return reached, strength
