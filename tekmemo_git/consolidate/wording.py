"""A record's text as claims, with the wording that carries no meaning evened out."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from tekmemo_git.rows import statement

NOT = "not"

_SENTENCE_END = re.compile(r"(?<=[.;!。])(?<!\b\w\.\w\.)\s+")
_TOKEN = re.compile(r"`[^`]+`|\"[^\"]+\"|\S+")
_EDGE_PUNCTUATION = re.compile(r"^\((?=\w)|(?<=[\w)%+#/])[.,;:!)。]+$|^[—–]$")
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"(?<=\w)’(?=\w)", "'"),
        (r"\bcan(?:'t|not)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"(?<=\w)n't\b", " not"),
        (r"\b(?:(?:do|does|must|shall) not|(?:must )?never)(?: ever)?\b(?![-./]\w)", NOT),
        (r"\brather than\b", "instead of"),
        (r"\bprior to\b", "before"),
        (r"(?:,? since|, as)(?= (?:we|it|they)\b)", " because"),
        (r"^(?:please|remember to|make sure to|we(?: have)? (?:decided|agreed) to) ", ""),
        (r"^all ", ""),
        (r"^((?:for|in|on|when|before|after|because) [^,]+), ([^,]+?)[.!]?$", r"\2 \1"),
    )
]
_FILLERS = frozenset(("a", "an", "the", "we", "you", "our", "always", "must", "shall"))
_SPELLINGS = {"postgresql": "Postgres", "golang": "Go", "k8s": "Kubernetes", "are": "is"}
_PLAIN = re.compile(r"(?=.*[aeiouy])[a-z]{3,}")
_CASELESS = re.compile(r"[^\W\d_]{2,}(?:['-][^\W\d_]+)*")
_CASE_MATTERS = re.compile(r"[a-z]+[A-Z]|(?i:[kmgt]i?b(?:ps)?$)")
# With an "s" these name another protocol, or another length of time.
_UNINFLECTED = re.compile("ldap|imap|amqp|redis|sip|coap|second|minute|hour|day|week|month|year")


class Claim(NamedTuple):
    """One sentence: what it says, and the words after its "because"."""

    words: tuple[str, ...]
    reason: tuple[str, ...]


@cache
def claims(text: str) -> tuple[Claim, ...]:
    sentences = map(_words, _SENTENCE_END.split(statement(text)))
    return tuple(_split_reason(words) for words in sentences if words)


def claimed_words(text: str) -> list[str]:
    return [word for claim in claims(text) for word in claim.words]


def same_word(first: str, second: str) -> bool:
    """Code, numbers and paths must match exactly. Prose may differ in case and ending."""
    if first.strip("`") == second.strip("`"):
        return True
    if not (_is_prose(first) and _is_prose(second)):
        return False
    return first.casefold() == second.casefold() or not _bases(first).isdisjoint(_bases(second))


def _is_prose(word: str) -> bool:
    return bool(_CASELESS.fullmatch(word)) and not _CASE_MATTERS.match(word)


def _bases(word: str) -> set[str]:
    """What `word` may be a plural or an -ing form of. The past tense stays, for it is history."""
    if not _PLAIN.fullmatch(word):
        return set()
    found = {word, re.sub("ies$", "y", word), re.sub(r"(?<=[sxh])es$", "", word)}
    found.add(re.sub("(?<!s)s$", "", word))
    if word.endswith("ing"):
        found |= _before_ending(word[:-3])
    return {base for base in found if _PLAIN.fullmatch(base) and not _UNINFLECTED.fullmatch(base)}


def _before_ending(stem: str) -> set[str]:
    return {stem, f"{stem}e", re.sub(r"(.)\1$", r"\1", stem)}


def _words(sentence: str) -> list[str]:
    for pattern, replacement in _REWRITES:
        sentence = pattern.sub(replacement, _lower_opening(sentence))
    tokens = (_EDGE_PUNCTUATION.sub("", token) for token in _TOKEN.findall(sentence))
    words = [_SPELLINGS.get(token.lower(), token) for token in tokens if token]
    # "Not always" is far from "not".
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not _is_filler(word) or (before == NOT and word == "always")
    ]


def _is_filler(word: str) -> bool:
    return word != "A" and word.lower() in _FILLERS


def _lower_opening(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:] if re.match(r"[A-Z][a-z']*\s", sentence) else sentence


def _split_reason(words: list[str]) -> Claim:
    at = words.index("because", 1) if "because" in words[1:] else len(words)
    return Claim(tuple(words[:at]), tuple(words[at + 1 :]))
