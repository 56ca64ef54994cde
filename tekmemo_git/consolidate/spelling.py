"""When two spellings are one word."""

from __future__ import annotations

import re
from itertools import takewhile
from operator import eq

from tekmemo_git.index.stems import stem

_PLAIN = re.compile(r"(?=.*[aeiouy])[a-z]{3,}")
_LETTERS = re.compile(r"[^\W\d_]{2,}(?:['-][^\W\d_]+)*")
_CASE_MATTERS = re.compile(r"[a-z]+[A-Z]|(?i:[kmgt]i?b(?:ps)?$)")
# With an "s" these name another protocol, or another length of time.
_UNINFLECTED = re.compile("ldap|imap|amqp|redis|sip|coap|second|minute|hour|day|week|month|year")
# The past tense is not among these, for it is history.
_INFLECTION = re.compile(r"e?s?|y|ies|.?ing")
_SYNONYMS = {
    "app": "application",
    "config": "configuration",
    "docs": "documentation",
    "every": "each",
    "need": "require",
    "picked": "chose",
    "primary": "main",
    "repo": "repository",
    "selected": "chose",
    "via": "through",
}


def same_word(first: str, second: str) -> bool:
    """Whether two words of prose differ only in case or ending. Code and numbers never do."""
    if not (_is_prose(first) and _is_prose(second)):
        return False
    return first.casefold() == second.casefold() or _are_forms(*sorted((first, second), key=len))


def _is_prose(word: str) -> bool:
    return bool(_LETTERS.fullmatch(word)) and not _CASE_MATTERS.match(word)


def _are_forms(shorter: str, longer: str) -> bool:
    """A plural or an -ing form. The stemmer alone would also join "general" and "generous"."""
    if not all(
        _PLAIN.fullmatch(word) and not _UNINFLECTED.fullmatch(word) for word in (shorter, longer)
    ):
        return False
    first, second = (
        _SYNONYMS.get(word, _SYNONYMS.get(stem(word), word)) for word in (shorter, longer)
    )
    shared = sum(takewhile(bool, map(eq, first, second)))
    endings = {word[shared:] for word in (first, second)}
    return stem(first) == stem(second) and all(map(_INFLECTION.fullmatch, endings))
