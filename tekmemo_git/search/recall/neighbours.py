"""What stored edges add to a ranking: a matching label's ends, and the top hits' neighbours."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tekmemo_git.index.index import Index
from tekmemo_git.model.rows import EdgeRow, RecordOrNode

# Shares of a score. What was found through the graph ranks below what led to it.
_END, _NEIGHBOUR, _NEIGHBOUR_BY_MATCHING_LABEL = 0.8, 0.55, 0.95
_TOP_HITS, _NEIGHBOURS_EACH = 3, 5


class Reached(NamedTuple):
    key: str
    score: float
    via: str
    edge: EdgeRow


def ends(edge: EdgeRow, score: float) -> Iterator[Reached]:
    return (Reached(end, score * _END, edge["id"], edge) for end in edge["nodes"])


def neighbours(index: Index, hits: list[RecordOrNode], matching: list[int]) -> Iterator[Reached]:
    """`matching` has the doc numbers of the edges whose labels match the query."""
    for hit in hits[:_TOP_HITS]:
        reached = []
        for doc, edge in index.best_edges_at(hit["id"], matching, _NEIGHBOURS_EACH).items():
            score = hit["score"] * (_NEIGHBOUR_BY_MATCHING_LABEL if doc in matching else _NEIGHBOUR)
            reached += [Reached(k, score, hit["id"], edge) for k in edge["nodes"] if k != hit["id"]]
        yield from reached[:_NEIGHBOURS_EACH]
