"""From a question to hits: filter, then rank until there are enough."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING

from tekmemo_git.index.index import Index
from tekmemo_git.index.terms import document_text
from tekmemo_git.model.errors import UsageError
from tekmemo_git.model.rows import Row
from tekmemo_git.records.filters import Filters, matching_docs
from tekmemo_git.records.stale import mark_stale
from tekmemo_git.records.workspace import Workspace, retry_on_damage
from tekmemo_git.search.recall.hits import Hits, Ranking
from tekmemo_git.search.recall.neighbours import with_edges
from tekmemo_git.search.recall.ranking import Ranker

if TYPE_CHECKING:
    from tekmemo_git.index.embedding.protocol import Embedder

MODES = ("hybrid", "lexical", "semantic")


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


@retry_on_damage
def warm(workspace: Workspace) -> None:
    """Do now whatever the next recall would have to do first."""
    index = workspace.index()
    if workspace.embedder:
        from tekmemo_git.index.vectors import Vectors

        Vectors(index, workspace.embedder).matrix()


@retry_on_damage
def _hits(
    workspace: Workspace, search: Search, query: str, filters: Filters, limit: int, mode: str
) -> list[Row]:
    index = workspace.index()
    allowed = matching_docs(index, filters)
    if allowed == [] or (mode == "filter" and allowed is None):
        return []
    rankable = with_edges(index, allowed) if allowed and mode != "filter" else allowed
    finder = Hits(index, filters.all, allowed)
    depth = limit + 10
    while True:
        ranking = search.rank(index, query, mode, depth, rankable)
        hits = finder.of(ranking, with_neighbours=mode in MODES)
        # Retired records take places in a ranking and may yield no hit.
        if len(hits) >= limit or len(ranking) < depth:
            return mark_stale(workspace, hits[:limit])
        depth *= 4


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
