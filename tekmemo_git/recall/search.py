"""From a question to hits: filter, rank, and follow superseded records to their successors."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from tekmemo_git.errors import UsageError
from tekmemo_git.index.index import Index
from tekmemo_git.index.terms import document_text
from tekmemo_git.provenance.stale import mark_stale
from tekmemo_git.recall.filters import Filters, matching_docs
from tekmemo_git.recall.ranking import Ranker
from tekmemo_git.records.read import in_force
from tekmemo_git.rows import Row
from tekmemo_git.workspace import Workspace, self_healing

if TYPE_CHECKING:
    from tekmemo_git.embedding.protocol import Embedder

MODES = ("hybrid", "lexical", "semantic")

Ranking = list[tuple[int, float]]


class Search:
    """Answers any number of queries, each from memory as it is at that moment."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._ranker: tuple[Index, Embedder | None, Ranker] | None = None

    def recall(
        self, query: str, filters: Filters, limit: int, mode: str = "hybrid", regex: bool = False
    ) -> Row:
        """Gives `{mode, results}`. The mode is the one used: lexical when there is no model."""
        if mode not in MODES:
            raise UsageError(f"unknown mode; use one of {', '.join(MODES)}")
        if regex or not query.strip():
            mode = "regex" if regex else "filter"
        elif mode != "lexical" and self.workspace.embedder is None:
            mode = "lexical"
        return {"mode": mode, "results": _hits(self.workspace, self, query, filters, limit, mode)}

    def rank(
        self, index: Index, query: str, mode: str, depth: int, allowed: list[int] | None
    ) -> Ranking:
        if mode not in MODES:
            return _newest_matching(index, query, depth, allowed)
        embedder = None if mode == "lexical" else self.workspace.embedder
        if self._ranker is None or self._ranker[:2] != (index, embedder):
            self._ranker = index, embedder, Ranker(index, embedder)
        return self._ranker[2].rank(query, mode, depth, allowed)


@self_healing
def warm(workspace: Workspace) -> None:
    """Do now whatever the next recall would have to do first."""
    index = workspace.index()
    if workspace.embedder:
        from tekmemo_git.index.vectors import Vectors

        Vectors(index, workspace.embedder).matrix()


@self_healing
def _hits(
    workspace: Workspace, search: Search, query: str, filters: Filters, limit: int, mode: str
) -> list[Row]:
    index = workspace.index()
    allowed = matching_docs(index, filters)
    if allowed == [] or (mode == "filter" and allowed is None):
        return []
    depth = limit + 10
    while True:
        ranking = search.rank(index, query, mode, depth, allowed)
        hits = _distinct(_follow(index, ranking, filters.all, allowed))
        # Retired records take places in a ranking and may yield no hit.
        if len(hits) >= limit or len(ranking) < depth:
            return mark_stale(workspace, hits[:limit])
        depth *= 4


def _follow(
    index: Index, ranking: Ranking, every_status: bool, allowed: list[int] | None
) -> Iterator[Row]:
    docs = index.by_doc(doc for doc, _ in ranking)
    for doc, score in ranking:
        type, row = docs.get(doc, ("", {}))
        if type == "node":
            yield {"id": row["key"], "score": round(score, 4), **row}
        elif type == "record":
            hit = {"id": row["id"], "score": round(score, 4), **row}
            yield from [hit] if every_status else _current(index, hit, allowed)


def _current(index: Index, hit: Row, allowed: list[int] | None) -> Iterator[Row]:
    for record in in_force(index, hit):
        if record is hit:
            yield hit
        elif _is_recallable(index, record["id"], allowed):
            yield {"id": record["id"], "score": hit["score"], **record, "via": hit["id"]}


def _is_recallable(index: Index, key: str, allowed: list[int] | None) -> bool:
    sql = "SELECT doc FROM docs WHERE key = ? AND searchable"
    return any(allowed is None or doc in allowed for (doc,) in index.db.execute(sql, (key,)))


def _distinct(hits: Iterable[Row]) -> list[Row]:
    first: dict[str, Row] = {}
    for hit in hits:
        first.setdefault(hit["id"], hit)
    return list(first.values())


def _newest_matching(index: Index, pattern: str, depth: int, allowed: list[int] | None) -> Ranking:
    try:
        # Like `rg --smart-case`: a capital letter makes the case matter.
        compiled = re.compile(pattern.strip() and pattern, re.M | (re.I * pattern.islower()))
    except (re.error, RecursionError, OverflowError) as error:
        raise UsageError(f"the pattern is not a valid regular expression: {error}") from None
    wanted = None if allowed is None else set(allowed)
    ranking: Ranking = []
    for doc, row in index.db.execute(
        "SELECT doc, row FROM docs WHERE searchable ORDER BY created DESC"
    ):
        if (wanted is None or doc in wanted) and compiled.search(document_text(json.loads(row))):
            ranking.append((doc, 1.0))
            if len(ranking) == depth:
                break
    return ranking
