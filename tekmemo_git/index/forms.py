"""Other ways in which memory may write a word of a query: inflected, or spelt right.

The full-text index stems English alone. A short text seldom tells its language, so the words of any
other are kept under their stems in every language that Snowball has.
"""

from __future__ import annotations

import re
import string
from collections.abc import Iterator

from tekmemo_git.index.index import Index
from tekmemo_git.index.terms import split_words

_ENGLISH = re.compile(
    r"\b(?:[Tt]he|and|with|because|that|this|from|must|should|not|are|have|[Uu]se|[Nn]ever|it|be)\b"
)
# Common short words of languages that can go a sentence without an accent, a line to a family.
_OTHER_LANGUAGES = """
    der die das dem den ein eine einen und nicht nie nur mit von im zu auf ist sind wir wird werden
    de het een en van niet nooit voor worden wordt och att inte ikke og til som
    le la les des du un une est sont et pas pour dans nous jamais
    el los las se que con para por es una nunca em os um uma il di che gli sono della
    ja ei ovat yang dan tidak untuk nu pentru ve bir
"""
_FOREIGN = frozenset(_OTHER_LANGUAGES.split())
_SHORTEST_STEM, _MOST_FORMS = 3, 30
_SHORTEST_TYPO, _SHORTEST_WRONG_LETTER, _LONGEST_TYPO = 5, 7, 24
# The index's stemmer parts `deploy` from `deployment`, and `quick` from `quickly`.
_ENDINGS = ("", "e", "ly", "ment", "er")


def add_forms(index: Index, text: str) -> None:
    is_english = _ENGLISH.search(text)
    if is_english and text.isascii():
        return
    words = {word for word in split_words(text) if word.isalpha()}
    # Terse English has no telling word either, and other stemmers would join `plant` to `plane`.
    if is_english or all(word.isascii() and word not in _FOREIGN for word in words):
        words = {word for word in words if not word.isascii()}
    for word in (each for each in words if len(each) >= _SHORTEST_STEM):
        if not index.query("SELECT 1 FROM forms WHERE word = ? LIMIT 1", word):
            rows = [(stem, word) for stem in _stems(word)]
            index.db.executemany("INSERT OR IGNORE INTO forms VALUES (?, ?)", rows)


def inflections(index: Index, word: str) -> list[str]:
    """Those that a record in another language has."""
    if not (word.isalpha() and index.query("SELECT 1 FROM forms LIMIT 1")):
        return []
    sql = "SELECT word FROM forms WHERE stem = ? LIMIT ?"
    found = {each for stem in _stems(word) for each in index.column(sql, stem, _MOST_FORMS)}
    return sorted(found - {word}, key=lambda each: (abs(len(each) - len(word)), each))[:_MOST_FORMS]


def derivations(word: str) -> list[str]:
    from tekmemo_git.index.stems import stem

    return [form for ending in _ENDINGS if stem(form := stem(word) + ending) == stem(word)]


def respellings(word: str) -> Iterator[list[str]]:
    """One slip away, the likeliest kind first. In a short word, another letter is another word."""
    if not (word.isalpha() and _SHORTEST_TYPO <= len(word) <= _LONGEST_TYPO):
        return
    cuts = [(word[:at], word[at:]) for at in range(1, len(word))]
    yield [f"{start}{end[1]}{end[0]}{end[2:]}" for start, end in cuts[:-1]]
    yield [start + start[-1] + end for start, end in cuts]
    yield [start + end[1:] for start, end in cuts if start[-1] == end[0]]
    if len(word) > _SHORTEST_TYPO:
        letters = string.ascii_lowercase if word.isascii() else sorted(set(word))
        yield [start + letter + end for start, end in cuts for letter in letters]
    if len(word) >= _SHORTEST_WRONG_LETTER:
        yield [start + letter + end[1:] for start, end in cuts for letter in ("", *letters)]


def _stems(word: str) -> set[str]:
    import Stemmer

    found = {Stemmer.Stemmer(language, 0).stemWord(word) for language in Stemmer.algorithms()}
    return {stem for stem in found if len(stem) >= max(_SHORTEST_STEM, len(word) // 2)}
