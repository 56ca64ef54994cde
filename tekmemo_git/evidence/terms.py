"""The terms under which prose and code are found: stems of words, and of the parts of names."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import chain

from tekmemo_git.index.filler import FILLER
from tekmemo_git.index.stems import stem
from tekmemo_git.index.terms import split_words

_NAME = re.compile(r"[^\x00-/:-@\[-^`{-\x7f\s]+(?:\+\+|#)?")
_MAX_LETTERS = 40


def terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(_name_terms, _NAME.findall(text))))


def distinct_terms(text: str, most: int) -> list[str]:
    """Quicker than `terms` on code, which says the same names again and again."""
    names = dict.fromkeys(_NAME.findall(text))
    return list(dict.fromkeys(chain.from_iterable(map(_name_terms, names))))[:most]


def name_words(text: str) -> list[str]:
    """The words that `terms` stems."""
    return [word for name in _NAME.findall(text) for word in _words(name)]


@lru_cache(200_000)
def _name_terms(name: str) -> tuple[str, ...]:
    return tuple(map(stem, _words(name)))


def _words(name: str) -> list[str]:
    """`max_size` is found whole too, and in the same way as `maxSize`."""
    whole = split_words(name.replace("_", ""))[:1] if "_" in name.strip("_") else []
    words = (*whole, *split_words(name))
    return [word for word in words if word not in FILLER and len(word) <= _MAX_LETTERS]
