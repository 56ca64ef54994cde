"""From a query to doc numbers, best first, or to none when memory is not about that.

Each signal has a fixed scale. Scaling by the best hit would make the least bad doc look perfect.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from tekmemo_git.index.index import Index
from tekmemo_git.index.words import WordScores, is_number

if TYPE_CHECKING:
    from tekmemo_git.index.embedding.protocol import Embedder
    from tekmemo_git.index.vectors import Vectors
    from tekmemo_git.search.recall.semantic import SemanticScores

_CANDIDATES = 30
# The weight of each signal: with no model, with a static one, and with one that reads in context.
_LEXICAL = {"bm25": 2.2, "coverage": 0.5}
_STATIC = {"bm25": 2.2, "coverage": 0.25, "cosine": 2.0, "alignment": 2.0}
_CONTEXTUAL = {"bm25": 2.2, "coverage": 1.0, "cosine": 3.0}
# What a doc needs to be a hit at all. benchmarks/abstention.py measures both kinds of error.
_MIN_COVERAGE = 0.2
_CHANCE_COSINE, _CHANCE_GROWTH = 0.17, 0.018
_SHARE_OF_BEST = 0.45

Allowed = Sequence[int] | None
Scores = dict[int, float]


class Ranker:
    def __init__(self, index: Index, embedder: Embedder | None) -> None:
        self._index = index
        self._embedder = embedder
        self._vectors: Vectors | None = None

    def rank(self, query: str, mode: str, limit: int, allowed: Allowed) -> list[tuple[int, float]]:
        """Doc numbers with scores in 0..1. `allowed` narrows the docs before they are ranked."""
        words = WordScores(self._index, query)
        if not words.texts or not words.store_size:
            return []
        depth = max(limit, _CANDIDATES)
        # To a model, one version is much like another.
        if mode == "lexical" or self._embedder is None or all(map(is_number, words.texts)):
            scores = _by_words(words, depth, allowed)
        else:
            semantic = self._semantic(self._embedder, query, words)
            scores = _by_meaning(semantic, words, mode == "hybrid", depth, allowed)
        ranking = sorted(scores.items(), key=lambda hit: (-hit[1], -hit[0]))
        return [hit for hit in ranking[:limit] if hit[1] >= _SHARE_OF_BEST * ranking[0][1]]

    def _semantic(self, embedder: Embedder, query: str, words: WordScores) -> SemanticScores:
        from tekmemo_git.index.vectors import Vectors
        from tekmemo_git.search.recall.semantic import SemanticScores

        self._vectors = self._vectors or Vectors(self._index, embedder)
        return SemanticScores(self._vectors, query, words)


def _by_words(words: WordScores, depth: int, allowed: Allowed) -> Scores:
    bm25 = words.bm25(depth, allowed)
    coverage = words.coverage(list(bm25))
    docs = [doc for doc in bm25 if coverage[doc] >= _MIN_COVERAGE]
    return _blend(docs, {"bm25": bm25, "coverage": coverage}, _LEXICAL)


def _by_meaning(
    semantic: SemanticScores, words: WordScores, hybrid: bool, depth: int, allowed: Allowed
) -> Scores:
    nearest = semantic.nearest(depth, allowed)
    bm25 = words.bm25(depth, allowed, nearest) if hybrid else {}
    # Another process may have added a doc since the vectors were read.
    candidates = [doc for doc in {*nearest, *bm25} if doc < len(semantic.cosines)]
    cosine = {doc: max(float(semantic.cosines[doc]), 0.0) for doc in candidates}
    coverage = words.coverage(candidates)
    chance = _chance(len(allowed) if allowed else words.store_size)
    docs = [doc for doc in candidates if cosine[doc] + coverage[doc] ** 2 / 2 >= chance]
    signals = {"cosine": cosine} | ({"bm25": bm25, "coverage": coverage} if hybrid else {})
    if docs and semantic.is_static:
        signals["alignment"] = dict(zip(docs, semantic.alignment(docs), strict=True))
    return _blend(docs, signals, _STATIC if semantic.is_static else _CONTEXTUAL)


def _chance(docs: int) -> float:
    """The cosine that the nearest of so many unrelated docs tends to reach."""
    return _CHANCE_COSINE + _CHANCE_GROWTH * math.log(docs)


def _blend(docs: Iterable[int], signals: dict[str, Scores], weights: dict[str, float]) -> Scores:
    total = sum(weights[name] for name in signals)
    sums = {doc: sum(weights[name] * signals[name].get(doc, 0) for name in signals) for doc in docs}
    return {doc: min(max(value / total, 0.0), 1.0) for doc, value in sums.items()}
