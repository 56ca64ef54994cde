"""A vector for each doc number, in a file that only grows."""

from __future__ import annotations

import json

import numpy as np

from tekmemo_git.embedding.protocol import Embedder, Floats
from tekmemo_git.index.index import Index
from tekmemo_git.index.terms import document_text


class Vectors:
    def __init__(self, index: Index, embedder: Embedder) -> None:
        self._index = index
        self._embedder = embedder

    def matrix(self) -> Floats:
        rows = dict(self._index.db.execute("SELECT doc, row FROM docs"))
        docs = range(max(rows, default=0) + 1)
        texts = [document_text(json.loads(rows[doc])) if doc in rows else "" for doc in docs]
        return np.asarray(self._embedder.embed(texts))
