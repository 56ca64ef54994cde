"""What stored edges add to a ranking: a matching label's ends, and the top hits' neighbours."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import NamedTuple

from tekmemo_git.index.index import Index
from tekmemo_git.model.rows import Row

# Shares of a score. What was found through the graph ranks below what led to it.
_END, _NEIGHBOUR, _NEIGHBOUR_BY_MATCHING_LABEL = 0.8, 0.55, 0.95
_TOP_HITS, _NEIGHBOURS_EACH = 3, 5

# An edge that matches what was asked first, then one that a person made, then the newest.
_EDGES_AT = """
SELECT docs.doc, row FROM facets JOIN docs USING (doc) WHERE name = 'end' AND value = ?
ORDER BY docs.doc NOT IN (SELECT value FROM json_each(?)),
    json_type(row, '$.enrichment') IS NOT NULL, created DESC, key LIMIT ?
"""


class Reached(NamedTuple):
    key: str
    score: float
    via: str
    edge: Row


def with_edges(index: Index, allowed: list[int]) -> list[int]:
    """The docs that passed a filter, and the edges that end at them."""
    sql = (
        "SELECT DISTINCT facets.doc FROM facets CROSS JOIN docs ON key = value"
        " WHERE name = 'end' AND +docs.doc IN (SELECT value FROM json_each(?))"
    )
    return allowed + [doc for (doc,) in index.db.execute(sql, (json.dumps(allowed),))]


def ends(edge: Row, score: float) -> Iterator[Reached]:
    return (Reached(end, score * _END, edge["id"], edge) for end in edge["nodes"])


def neighbours(index: Index, hits: list[Row], matching: list[int]) -> Iterator[Reached]:
    """`matching` has the doc numbers of the edges whose labels match the query."""
    for hit in hits[:_TOP_HITS]:
        parameters = (hit["id"], json.dumps(matching), _NEIGHBOURS_EACH)
        reached = []
        for doc, row in index.db.execute(_EDGES_AT, parameters):
            edge = json.loads(row)
            score = hit["score"] * (_NEIGHBOUR_BY_MATCHING_LABEL if doc in matching else _NEIGHBOUR)
            reached += [Reached(k, score, hit["id"], edge) for k in edge["nodes"] if k != hit["id"]]
        yield from reached[:_NEIGHBOURS_EACH]
