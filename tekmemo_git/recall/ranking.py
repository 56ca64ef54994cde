"""From a query to doc numbers, best first."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tekmemo_git.index.index import Index
from tekmemo_git.index.terms import index_terms

if TYPE_CHECKING:
    from tekmemo_git.embedding.protocol import Embedder


class Ranker:
    def __init__(self, index: Index, embedder: Embedder | None) -> None:
        self._index = index
        self._embedder = embedder

    def rank(
        self, query: str, mode: str, limit: int, allowed: Sequence[int] | None
    ) -> list[tuple[int, float]]:
        words = re.findall(r"[^\W_]+", index_terms(query))
        match = " OR ".join(f'"{word}"' for word in words) or '""'
        sql = "SELECT rowid, -bm25(words) AS s FROM words WHERE words MATCH ? ORDER BY s DESC"
        wanted = None if allowed is None else set(allowed)
        found = self._index.db.execute(sql, (match,))
        kept = [(doc, score) for doc, score in found if wanted is None or doc in wanted]
        return [(doc, score / kept[0][1]) for doc, score in kept[:limit]]
