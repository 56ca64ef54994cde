"""Each record's nearest few, by TF-IDF and embeddings, in time that grows with their number.

Records are put in several orders, each of which keeps together those that share telling words (a
weighted MinHash). Only those that some order puts near each other are compared.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from tekmemo_git.consolidate.wording import claimed_words
from tekmemo_git.index.stems import stem
from tekmemo_git.index.terms import index_terms
from tekmemo_git.system.terminal import progress

Matrix = NDArray[np.float32]
Positions = NDArray[np.intp]

_NEAREST = 6
_LEAST_SIMILARITY = 0.3
_ORDERS, _HASHES_IN_AN_ORDER = 8, 3
# How far apart two records may be in an order. A small store can afford to compare them all.
_LEAST_REACH, _PAIRS_IN_AN_ORDER = 2, 40_000
_BATCH = 20_000


def close_pairs(texts: Sequence[str], vectors: Matrix | None) -> dict[tuple[int, int], float]:
    """The similarity of each close pair of positions, the lower position first."""
    if len(texts) < 2:
        return {}
    words, meanings = _weighted_words(texts), None if vectors is None else normalize(vectors)
    firsts, seconds = np.divmod(np.unique(np.concatenate([*_candidates(words)])), len(texts))
    scores = np.zeros(len(firsts), np.float32)
    for start in progress(range(0, len(firsts), _BATCH), "Comparing"):
        ones, others = firsts[start : start + _BATCH], seconds[start : start + _BATCH]
        found = np.ravel(words[ones].multiply(words[others]).sum(axis=1))
        if meanings is not None:
            # A model may bring two records closer, never part two that share their words.
            cosines = np.vecdot(meanings[ones], meanings[others])
            found = np.maximum(found, (found + cosines) / 2)
        scores[start : start + _BATCH] = found
    kept = _among_the_nearest(firsts, seconds, scores)
    pairs = zip(firsts[kept].tolist(), seconds[kept].tolist(), strict=True)
    return dict(zip(pairs, scores[kept].astype(float).round(3).tolist(), strict=True))


def _weighted_words(texts: Sequence[str]) -> Any:
    # Reasons are left out, since opposite decisions give unrelated ones.
    claimed = (index_terms(" ".join(claimed_words(text))) for text in progress(texts, "Reading"))
    vectorizer = TfidfVectorizer(analyzer=_stems, sublinear_tf=True, dtype=np.float32)
    return vectorizer.fit_transform(claimed)


def _stems(terms: str) -> list[str]:
    """Never empty."""
    return list(map(stem, terms.casefold().split())) or [""]


def _candidates(words: Any) -> Iterator[Positions]:
    """Each pair as one number. The seed is fixed, so that every clone finds the same."""
    count, chance = words.shape[0], np.random.default_rng(0)
    reach = min(count - 1, max(_LEAST_REACH, _PAIRS_IN_AN_ORDER // count))
    for _ in range(_ORDERS):
        draws = chance.exponential(size=(_HASHES_IN_AN_ORDER, words.shape[1]))
        order = np.lexsort([_min_hash(words, each) for each in draws])
        for step in range(1, reach + 1):
            ones, others = order[:-step], order[step:]
            yield np.minimum(ones, others) * count + np.maximum(ones, others)


def _min_hash(words: Any, draws: NDArray[np.float64]) -> NDArray[np.float64]:
    """The draw of the word that wins in each record. A rarer word wins more often."""
    drawn, starts = draws[words.indices], words.indptr[:-1]
    scaled = drawn / words.data
    least = np.repeat(np.minimum.reduceat(scaled, starts), np.diff(words.indptr))
    return np.maximum.reduceat(np.where(scaled == least, drawn, 0), starts)


def _among_the_nearest(firsts: Positions, seconds: Positions, scores: Matrix) -> Positions:
    """The pairs that are among the best of either record. Of equals, the nearer in position: any
    number of copies then form one chain."""
    pairs = np.tile(np.flatnonzero(scores >= _LEAST_SIMILARITY), 2)
    ends = np.concatenate([firsts[pairs[: len(pairs) // 2]], seconds[pairs[: len(pairs) // 2]]])
    order = np.lexsort([(seconds - firsts)[pairs], -scores[pairs].round(4), ends])
    ranks = np.arange(len(order)) - np.searchsorted(ends[order], ends[order])
    return np.unique(pairs[order][ranks < _NEAREST])
