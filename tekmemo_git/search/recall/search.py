"""From a question to hits: filter, then rank until there are enough."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, TypedDict

from tekmemo_git.consolidate.rivals import newer_first
from tekmemo_git.index.filters import Filters
from tekmemo_git.index.index import Index
from tekmemo_git.index.terms import document_text
from tekmemo_git.model.errors import UsageError
from tekmemo_git.model.rows import RecordOrNode
from tekmemo_git.records.stale import mark_stale
from tekmemo_git.records.workspace import Workspace, retry_on_damage
from tekmemo_git.search.recall.hits import Hits, Ranking
from tekmemo_git.search.recall.ranking import Ranker

if TYPE_CHECKING:
    from tekmemo_git.index.embedding.protocol import Embedder

MODES = ("hybrid", "lexical", "semantic")


class Recalled(TypedDict):
    mode: str  # The one that was used: lexical when there is no model.
    results: list[RecordOrNode]


class Search:
    """Answers any number of queries, each from memory as it is at that moment."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._ranker: tuple[Index, Embedder | None, Ranker] | None = None

    def recall(
        self, query: str, filters: Filters, limit: int, mode: str = "hybrid", regex: bool = False
    ) -> Recalled:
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


@retry_on_damage
def warm(workspace: Workspace) -> None:
    """Do now whatever the next recall would have to do first."""
    index = workspace.index()
    workspace.view(index).docs_for_paths([])  # Reads the renames.
    if workspace.embedder:
        from tekmemo_git.index.vectors import Vectors

        Vectors(index, workspace.embedder).matrix()


@retry_on_damage
def _hits(
    workspace: Workspace, search: Search, query: str, filters: Filters, limit: int, mode: str
) -> list[RecordOrNode]:
    view = workspace.view()
    index, allowed = view.index, view.matching_docs(filters)
    if allowed == [] or (mode == "filter" and allowed is None):
        return []
    rankable = allowed + index.edge_docs_at(allowed) if allowed and mode != "filter" else allowed
    finder = Hits(view, filters.all, allowed)
    depth = limit + 10
    while True:
        ranking = search.rank(index, query, mode, depth, rankable)
        hits = finder.of(ranking, with_neighbours=mode in MODES)
        # Retired records take places in a ranking and may yield no hit.
        if len(hits) >= limit or len(ranking) < depth:
            return mark_stale(
                workspace, (newer_first(index, hits) if mode in MODES else hits)[:limit]
            )
        depth *= 4


def _newest_matching(index: Index, pattern: str, depth: int, allowed: list[int] | None) -> Ranking:
    try:
        # Like `rg --smart-case`: a capital letter makes the case matter.
        compiled = re.compile(pattern.strip() and pattern, re.M | (re.I * pattern.islower()))
    except (re.error, RecursionError, OverflowError) as error:
        raise UsageError(f"the pattern is not a valid regular expression: {error}") from None
    wanted = None if allowed is None else set(allowed)
    ranking: Ranking = []
    for doc, row in index.searchable():
        if (wanted is None or doc in wanted) and compiled.search(document_text(row)):
            ranking.append((doc, 1.0))
            if len(ranking) == depth:
                break
    return ranking
