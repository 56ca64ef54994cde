"""The one stemmer, by which the forms of an English word are equal."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

_ACCENT = re.compile("[\u0300-\u036f]")


@lru_cache(200_000)
def stem(word: str) -> str:
    if not word.isascii():
        word = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))
    # A stemmer must not be shared between threads, and without its cache is cheap to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))
