"""From a query to doc numbers, best first, or to none when memory is not about that.

Each signal has a fixed scale. Scaling by the best hit would make the least bad doc look perfect.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from tekmemo_git.index.index import Index
from tekmemo_git.recall.words import Words

if TYPE_CHECKING:
    from tekmemo_git.embedding.protocol import Embedder
    from tekmemo_git.recall.meaning import Meaning

_CANDIDATES = 40
# The weight of each signal in a score, by mode and by the kind of model.
_LEXICAL = {"bm25": 2.2, "coverage": 0.5}
_STATIC = {"bm25": 2.2, "coverage": 0.25, "cosine": 2.0, "alignment": 2.0}
_CONTEXTUAL = {"bm25": 2.2, "coverage": 1.0, "cosine": 3.0}
# What a doc needs to be a hit at all. benchmarks/abstention.py measures both kinds of error.
_MIN_COVERAGE = 0.2
_CHANCE_COSINE, _CHANCE_GROWTH = 0.17, 0.018
_SHARE_OF_BEST = 0.45

Signals = dict[str, Sequence[float]]


class Candidates(NamedTuple):
    docs: list[int]
    scores: list[float]
    convincing: list[bool]


class Ranker:
    def __init__(self, index: Index, embedder: Embedder | None) -> None:
        self._index = index
        self._embedder = embedder

    def rank(
        self, query: str, mode: str, limit: int, allowed: Sequence[int] | None
    ) -> list[tuple[int, float]]:
        """Doc numbers with scores in 0..1. `allowed` narrows the docs before they are ranked."""
        words = Words(self._index, query)
        if not words.texts or not words.store_size:
            return []
        depth = max(limit, _CANDIDATES)
        if mode == "lexical" or self._meaning is None:
            found = _by_words(words, depth, allowed)
        else:
            found = _by_meaning(self._meaning, query, words, mode, depth, allowed)
        return _worth_showing(found)[:limit]

    @cached_property
    def _meaning(self) -> Meaning | None:
        from tekmemo_git.recall.meaning import Meaning

        return self._embedder and Meaning(self._index, self._embedder)


def _by_words(words: Words, depth: int, allowed: Sequence[int] | None) -> Candidates:
    bm25 = words.bm25(depth, allowed)
    docs = list(bm25)
    coverage = words.coverage(docs)
    scores = _blend({"bm25": list(bm25.values()), "coverage": coverage}, _LEXICAL)
    return Candidates(docs, scores, [share >= _MIN_COVERAGE for share in coverage])


def _by_meaning(
    meaning: Meaning, query: str, words: Words, mode: str, depth: int, allowed: Sequence[int] | None
) -> Candidates:
    cosines = meaning.cosines(query, words)
    nearest = meaning.nearest(cosines, depth, allowed)
    bm25 = words.bm25(depth, allowed, nearest) if mode == "hybrid" else {}
    # Another process may have added a doc since the vectors were read.
    docs = [doc for doc in {*nearest, *bm25} if doc < len(cosines)]
    if not docs:
        return Candidates([], [], [])
    cosine, coverage = cosines[docs].clip(0, 1).tolist(), words.coverage(docs)
    signals: Signals = {"cosine": cosine}
    if alignment := meaning.alignment(words, docs):
        signals["alignment"] = alignment
    if mode == "hybrid":
        signals |= {"bm25": [bm25.get(doc, 0.0) for doc in docs], "coverage": coverage}
    # The more docs there are, the nearer the nearest is by chance alone.
    chance = _CHANCE_COSINE + _CHANCE_GROWTH * math.log(len(allowed or ()) or words.store_size)
    convincing = [
        near + share**2 / 2 >= chance for near, share in zip(cosine, coverage, strict=True)
    ]
    return Candidates(docs, _blend(signals, _STATIC if alignment else _CONTEXTUAL), convincing)


def _blend(signals: Signals, weights: dict[str, float]) -> list[float]:
    total = sum(weights[name] for name in signals)
    parts = ([weights[name] * value for value in values] for name, values in signals.items())
    return [min(max(sum(each) / total, 0.0), 1.0) for each in zip(*parts, strict=True)]


def _worth_showing(found: Candidates) -> list[tuple[int, float]]:
    """The convincing docs that come anywhere near the best of them, newer first among equals."""
    kept = [(doc, score) for doc, score, convincing in zip(*found, strict=True) if convincing]
    kept.sort(key=lambda hit: (-hit[1], -hit[0]))
    return [hit for hit in kept if hit[1] >= _SHARE_OF_BEST * kept[0][1]]
