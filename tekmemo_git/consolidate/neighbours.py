"""Each record's nearest few, by TF-IDF and embeddings, one block of rows at a time."""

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

_NEAREST = 6
_LEAST_SIMILARITY = 0.3
# Scores held at once, whatever the number of records.
_BLOCK_CELLS = 2_000_000


def close_pairs(texts: Sequence[str], vectors: Matrix | None) -> dict[tuple[int, int], float]:
    """The similarity of each close pair of positions, the lower position first."""
    if len(texts) < 2:
        return {}
    words = _weighted_words(texts)
    by_word = words.T.tocsr()
    meanings = None if vectors is None else normalize(vectors)
    step = max(1, _BLOCK_CELLS // len(texts))
    pairs: dict[tuple[int, int], float] = {}
    for start in progress(range(0, len(texts), step), "Comparing"):
        scores = (words[start : start + step] @ by_word).toarray()
        if meanings is not None:
            # A model may bring two records closer, never part two that share their words.
            blend = (scores + meanings[start : start + step] @ meanings.T) / 2
            np.maximum(scores, blend, out=scores)
        pairs.update(_nearest(scores, start))
    return pairs


def _weighted_words(texts: Sequence[str]) -> Any:
    # Reasons are left out, since opposite decisions give unrelated ones.
    claimed = (index_terms(" ".join(claimed_words(text))) for text in texts)
    vectorizer = TfidfVectorizer(analyzer=_stems, sublinear_tf=True, dtype=np.float32)
    return vectorizer.fit_transform(claimed)


def _stems(terms: str) -> list[str]:
    """Never empty."""
    return list(map(stem, terms.casefold().split())) or [""]


def _nearest(scores: Matrix, start: int) -> Iterator[tuple[tuple[int, int], float]]:
    np.fill_diagonal(scores[:, start:], 0)
    rank = -min(_NEAREST, scores.shape[1])
    for position, row in enumerate(scores, start):
        close = np.flatnonzero(row >= max(_LEAST_SIMILARITY, np.partition(row, rank)[rank]))
        # Equals all pick the same few, which joins any number of copies into one cluster.
        for other in close[np.argsort(-row[close], kind="stable")[:_NEAREST]].tolist():
            yield (min(position, other), max(position, other)), round(float(row[other]), 3)
