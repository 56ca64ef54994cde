"""What a model says about how near each doc is to a query."""

from __future__ import annotations

import json
from collections.abc import Sequence

import numpy as np

from tekmemo_git.embedding.protocol import Embedder, Floats
from tekmemo_git.embedding.static import StaticEmbedder, unit
from tekmemo_git.index.index import Index
from tekmemo_git.index.vectors import NO_TOKEN, DamagedVectorsError, Vectors
from tekmemo_git.recall.words import Words

# A title or a first sentence tends to say what the rest is about.
_OPENING_TOKENS = 12
_LIVE = "SELECT doc FROM docs WHERE doc IN (SELECT value FROM json_each(?)) AND searchable"


class Meaning:
    def __init__(self, index: Index, embedder: Embedder) -> None:
        self._db = index.db
        self._embedder = embedder
        self._vectors = Vectors(index, embedder)

    def cosines(self, query: str, words: Words) -> Floats:
        """The query's cosine with every doc, by doc number."""
        if isinstance(self._embedder, StaticEmbedder):
            # A static model cannot tell which words matter; their rarity in this store can.
            vector = unit(np.array(words.weights) @ self._embedder.embed(words.texts))
        else:
            vector = unit(np.asarray(self._embedder.embed([query]))[0])
        return self._vectors.similarities(vector)

    def nearest(self, cosines: Floats, depth: int, allowed: Sequence[int] | None) -> list[int]:
        docs = np.arange(len(cosines)) if allowed is None else np.array(allowed, int)
        docs = docs[docs < len(cosines)]
        width = depth * 2
        while True:  # Docs that are gone keep their vectors, and take places.
            best = (
                docs[np.argpartition(-cosines[docs], width)[:width]] if width < len(docs) else docs
            )
            live = [doc for (doc,) in self._db.execute(_LIVE, (json.dumps(best.tolist()),))]
            if len(live) >= depth or width >= len(docs):
                return sorted(live, key=lambda doc: (-cosines[doc], -doc))[:depth]
            width *= 4

    def alignment(self, words: Words, docs: Sequence[int]) -> list[float] | None:
        """How near each word comes to a token of each doc, for a model that has tokens."""
        model = self._embedder
        if not isinstance(model, StaticEmbedder):
            return None
        tokens = self._vectors.tokens(docs)
        distinct, places = np.unique(tokens, return_inverse=True)
        if distinct[0] < NO_TOKEN or distinct[-1] >= model.vocabulary_size:
            raise DamagedVectorsError("a token is not in the vocabulary")
        near = model.embed(words.texts) @ unit(model.token_vectors(distinct)).T
        near[:, distinct == NO_TOKEN] = 0
        by_doc = near[:, places.reshape(tokens.shape)]
        anywhere, opening = by_doc.max(axis=2), by_doc[:, :, :_OPENING_TOKENS].max(axis=2)
        return list((np.array(words.weights) @ (2 * anywhere + opening) / 3).tolist())
