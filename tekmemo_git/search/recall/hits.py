"""From a ranking to hits: a superseded record gives its successor, and an edge gives its ends."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from tekmemo_git.index.index import Index
from tekmemo_git.model.rows import Row, key_of
from tekmemo_git.records.read import in_force
from tekmemo_git.search.recall.neighbours import Reached, ends, neighbours

Ranking = list[tuple[int, float]]


class Hits:
    """`allowed` has the docs that passed the filters, or is None when there are none."""

    def __init__(self, index: Index, every_status: bool, allowed: list[int] | None) -> None:
        self._index, self._every_status = index, every_status
        self._allowed = None if allowed is None else set(allowed)

    def of(self, ranking: Ranking, with_neighbours: bool) -> list[Row]:
        docs = self._index.by_doc(doc for doc, _ in ranking)
        ranked = [(doc, score, *docs[doc]) for doc, score in ranking if doc in docs]
        direct = _best_first(
            hit
            for _, score, type, row in ranked
            if type != "edge"
            for hit in self._hits(row, score)
        )
        edges = {doc: ends(row, score) for doc, score, type, row in ranked if type == "edge"}
        reached = [end for each in edges.values() for end in each]
        reached += neighbours(self._index, direct, list(edges)) if with_neighbours else ()
        return _best_first([*direct, *(hit for each in reached for hit in self._reached(each))])

    def _hits(self, row: Row, score: float) -> Iterator[Row]:
        hit = {"id": key_of(row), "score": round(score, 4), **row}
        if self._every_status or "key" in row:
            yield hit
            return
        for record in in_force(self._index, hit):
            if record is hit:
                yield hit
            elif self._recallable(record["id"]):
                yield {"id": record["id"], "score": hit["score"], **record, "via": hit["id"]}

    def _reached(self, reached: Reached) -> Iterator[Row]:
        edge = {name: reached.edge[name] for name in ("id", "label", "nodes")}
        for row in self._recallable(reached.key):
            for hit in self._hits(row, reached.score):
                yield hit | {"via": reached.via, "edge": edge}

    def _recallable(self, key: str) -> list[Row]:
        sql = "SELECT doc FROM docs WHERE key = ? AND +type != 'edge' AND searchable"
        docs = [doc for (doc,) in self._index.db.execute(sql, (key,))]
        passed = [doc for doc in docs if self._allowed is None or doc in self._allowed]
        return [row for _, row in self._index.by_doc(passed).values()]


def _best_first(hits: Iterable[Row]) -> list[Row]:
    best: dict[str, Row] = {}
    for hit in sorted(hits, key=lambda hit: -hit["score"]):
        best.setdefault(hit["id"], hit)
    return list(best.values())
