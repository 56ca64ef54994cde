"""From a ranking to hits: a superseded record gives its successor, and an edge gives its ends."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from tekmemo_git.model.rows import Link, RecordOrNode
from tekmemo_git.records.view import View
from tekmemo_git.search.recall.neighbours import Reached, ends, neighbours

Ranking = list[tuple[int, float]]


class Hits:
    """`allowed` has the docs that passed the filters, or is None when there are none."""

    def __init__(self, view: View, every_status: bool, allowed: list[int] | None) -> None:
        self._view, self._index, self._every_status = view, view.index, every_status
        self._allowed = None if allowed is None else set(allowed)

    def of(self, ranking: Ranking, with_neighbours: bool) -> list[RecordOrNode]:
        docs = self._index.by_doc(doc for doc, _ in ranking)
        ranked = [(doc, score, docs[doc]) for doc, score in ranking if doc in docs]
        direct = _best_first(
            hit for _, score, row in ranked if "nodes" not in row for hit in self._hits(row, score)
        )
        edges = {doc: ends(row, score) for doc, score, row in ranked if "nodes" in row}
        reached = [end for each in edges.values() for end in each]
        reached += neighbours(self._index, direct, list(edges)) if with_neighbours else ()
        return _best_first([*direct, *(hit for each in reached for hit in self._reached(each))])

    def _hits(self, row: RecordOrNode, score: float) -> Iterator[RecordOrNode]:
        score = round(score, 4)
        if "key" in row:
            yield {"id": row["key"], "score": score, **row}
            return
        for record in (
            filter(None, [self._view.shown(row)])
            if self._every_status
            else self._view.in_force(row)
        ):
            if record["id"] == row["id"]:
                yield {**record, "score": score}
            elif "origin" in record or self._passing_doc(record["id"]):
                # One that holds until a later change has not replaced the record that was found.
                yield (
                    {**record, "score": score}
                    if "later" in record
                    else {**record, "score": score, "via": row["id"]}
                )

    def _reached(self, reached: Reached) -> Iterator[RecordOrNode]:
        edge = Link(id=reached.edge["id"], label=reached.edge["label"], nodes=reached.edge["nodes"])
        for row in self._index.by_doc(filter(None, [self._passing_doc(reached.key)])).values():
            for hit in self._hits(row, reached.score) if "nodes" not in row else ():
                hit["via"], hit["edge"] = reached.via, edge
                yield hit

    def _passing_doc(self, key: str) -> int | None:
        doc = self._index.doc_number(key)
        return doc if self._allowed is None or doc in self._allowed else None


def _best_first(hits: Iterable[RecordOrNode]) -> list[RecordOrNode]:
    best: dict[str, RecordOrNode] = {}
    for hit in sorted(hits, key=lambda hit: -hit["score"]):
        best.setdefault(hit["id"], hit)
    return list(best.values())
