"""How near each term of a question comes to any word of each passage, in a static model."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tekmemo_git.index.embedding.table import StaticEmbedder, unit
from tekmemo_git.index.filler import FILLER
from tekmemo_git.search.ask.question import Term
from tekmemo_git.search.recall.semantic import word_vectors

_CHARACTERS = 1500
_OPENING_TOKENS = 12


def similarities(
    model: StaticEmbedder, terms: Sequence[Term], texts: Sequence[str]
) -> list[tuple[list[float], list[float]]]:
    """For each text, each term's best cosine: with any of its tokens, and with its first few."""
    unseen = {term.word for term in terms if term.is_unseen}
    asked = word_vectors(model, [term.word for term in terms], unseen)
    tokenized = model.tokenize([_telling_words(text) for text in texts])
    distinct, places = np.unique(np.concatenate(tokenized), return_inverse=True)
    cosines = np.einsum("wd,td->wt", asked, unit(model.token_vectors(distinct)))
    ends = np.cumsum([len(tokens) for tokens in tokenized])
    return [
        (
            of_text.max(axis=1, initial=0).tolist(),
            of_text[:, :_OPENING_TOKENS].max(axis=1, initial=0).tolist(),
        )
        for of_text in np.split(cosines[:, places], ends[:-1], axis=1)
    ]


def _telling_words(text: str) -> str:
    """Tokenizing is the slow part, and a repeat or a filler word would change no best cosine."""
    words = dict.fromkeys(text[:_CHARACTERS].split())
    return " ".join(word for word in words if word.lower() not in FILLER)
