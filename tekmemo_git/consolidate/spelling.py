"""When two spellings are one word."""

from __future__ import annotations

import re

_PLAIN = re.compile(r"(?=.*[aeiouy])[a-z]{3,}")
_LETTERS = re.compile(r"[^\W\d_]{2,}(?:['-][^\W\d_]+)*")
_CASE_MATTERS = re.compile(r"[a-z]+[A-Z]|(?i:[kmgt]i?b(?:ps)?$)")
# With an "s" these name another protocol, or another length of time.
_UNINFLECTED = re.compile("ldap|imap|amqp|redis|sip|coap|second|minute|hour|day|week|month|year")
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
    return first.casefold() == second.casefold() or not _bases(first).isdisjoint(_bases(second))


def _is_prose(word: str) -> bool:
    return bool(_LETTERS.fullmatch(word)) and not _CASE_MATTERS.match(word)


def _bases(word: str) -> set[str]:
    """What `word` may be a plural or an -ing form of. The past tense stays, for it is history."""
    found = {word, re.sub("ies$", "y", word), re.sub("(?<=[sxh])es$|(?<!s)s$", "", word)}
    if word.endswith("es"):
        found.add(word[:-1])
    if word.endswith("ing"):
        stem = word[:-3]
        found |= {stem, f"{stem}e", re.sub(r"(.)\1$", r"\1", stem)}
    plain = (base for base in found if _PLAIN.fullmatch(base) and not _UNINFLECTED.fullmatch(base))
    return {_SYNONYMS.get(base, base) for base in plain}
