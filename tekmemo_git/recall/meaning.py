"""What a model says about how near each doc is to a query."""

from __future__ import annotations

import json
from collections.abc import Sequence

import numpy as np

from tekmemo_git.embedding.table import StaticEmbedder, unit
from tekmemo_git.index.vectors import NO_TOKEN, DamagedVectorsError, Vectors
from tekmemo_git.recall.words import Words

# A title or a first sentence tends to say what the rest is about, so it counts for more.
_OPENING_TOKENS, _OPENING_SHARE = 12, 1 / 3
_LIVE = "SELECT doc FROM docs WHERE doc IN (SELECT value FROM json_each(?)) AND searchable"


class Meaning:
    def __init__(self, vectors: Vectors, query: str, words: Words) -> None:
        self._vectors = vectors
        self._weights = np.array(words.weights, np.float32)
        self.is_static = isinstance(vectors.embedder, StaticEmbedder)
        # A static model cannot tell which words matter; their rarity in this store can.
        self._parts = np.asarray(vectors.embedder.embed(words.texts if self.is_static else [query]))
        whole = self._weights @ self._parts if self.is_static else self._parts[0]
        self.cosines = vectors.similarities(unit(whole))

    def nearest(self, depth: int, allowed: Sequence[int] | None) -> list[int]:
        docs = np.arange(len(self.cosines)) if allowed is None else np.array(allowed, int)
        docs = docs[docs < len(self.cosines)]
        width = depth * 2
        while True:  # Docs that are gone keep their vectors, and take places.
            best = docs[np.argpartition(-self.cosines[docs], min(width, len(docs) - 1))[:width]]
            found = self._vectors.index.db.execute(_LIVE, (json.dumps(best.tolist()),))
            live = [doc for (doc,) in found]
            if len(live) >= depth or width >= len(docs):
                return sorted(live, key=lambda doc: (-self.cosines[doc], -doc))[:depth]
            width *= 4

    def alignment(self, docs: Sequence[int]) -> list[float]:
        """How near the query's words come to the nearest token of each doc, in a static model."""
        model, tokens = self._vectors.embedder, self._vectors.tokens(docs)
        assert isinstance(model, StaticEmbedder)
        distinct, places = np.unique(tokens, return_inverse=True)
        if distinct[0] < NO_TOKEN or distinct[-1] >= model.vocabulary_size:
            raise DamagedVectorsError("a token is not in the vocabulary")
        near = np.einsum("wd,td->wt", self._parts, unit(model.token_vectors(distinct)))
        near[:, distinct == NO_TOKEN] = 0
        by_doc = near.take(places.reshape(tokens.shape), axis=1)
        anywhere, opening = by_doc.max(axis=2), by_doc[:, :, :_OPENING_TOKENS].max(axis=2)
        by_word = (1 - _OPENING_SHARE) * anywhere + _OPENING_SHARE * opening
        return list((self._weights @ by_word).tolist())
