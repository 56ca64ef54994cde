"""A record's text as claims, with the wording that carries no meaning evened out."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from tekmemo_git.model.encoding import statement

NOT = "not"

_SENTENCE_END = re.compile(r"(?<=[.;!。])(?<!\b\w\.\w\.)\s+")
_TOKEN = re.compile(r"`[^`]+`\S*|\"[^\"]+\"\S*|\S+")
# "No, deploy today" needs its comma.
_PUNCTUATION = re.compile(r"(?<=[\w)%+#/`\"'])(?<!\b[Nn]o)[.,;:!。]+$|^[—–]$")
# Each is tried only on a sentence that has one of its clues, which is many times quicker.
_REWRITES = [
    (clues.split("|"), re.compile(pattern, re.IGNORECASE), replacement)
    for clues, pattern, replacement in (
        ("’", r"(?<=\w)’(?=\w)", "'"),
        ("can", r"\bcan(?:'t|not)\b", "can not"),
        ("won", r"\bwon't\b", "will not"),
        ("n't|n’t", r"(?<=\w)n't\b", " not"),
        (
            "not|never|n't|n’t",
            r"\b(?:(?:do|does|must|shall) not|(?:must )?never)(?: ever)?\b(?![-./]\w)",
            NOT,
        ),
        ("rather", r"\brather than\b", "instead of"),
        ("prior", r"\bprior to\b", "before"),
        ("in order", r"\bin order to\b", "to"),
        (" since|, as", r"(?:,? since|, as)(?= (?:we|it|they)\b)", " because"),
        (
            "please|remember|make sure|decided|agreed",
            r"^(?:please|remember to|make sure to|we(?: have)? (?:decided|agreed) to) ",
            "",
        ),
        (
            ": |all |forward|now on",
            r"^(?:(?:decision|constraint|rule|note): |all |(?:going forward|from now on),? )",
            "",
        ),
        ("forward|now on", r",? (?:going forward|from now on)(?=[.!]?$)", ""),
        ("whole|entire", r"\bthe (?:whole|entire)\b", "the"),
        (", ", r"^((?:for|in|on|when|before|after|because) [^,]+), ([^,]+?)[.!]?$", r"\2 \1"),
    )
]
_FILLERS = frozenset(("a", "an", "the", "we", "you", "our", "always", "must", "shall"))
_SPELLINGS = {"postgresql": "Postgres", "golang": "Go", "k8s": "Kubernetes", "are": "is"}
# Verbs whose passive states a habit. "Is fixed" or "is removed" reports a deed, so it is no order.
_ACTIVE = {
    **{
        f"{verb}d": verb for verb in ("use", "store", "queue", "cache", "serve", "encode", "manage")
    },
    "kept": "keep",
    "written": "write",
    "sent": "send",
    "run": "run",
    "built": "build",
}
_PASSIVE = re.compile(
    rf"^(?!(?:no|not|only)\b)((?:[\w-]+ ){{1,5}}?)(?:(not )?be|(?:is|are)( not| always)?) "
    rf"({'|'.join(_ACTIVE)})(?= (?:in|on|with|for|as|to|through|via) )"
)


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


def _words(sentence: str) -> list[str]:
    sentence, lowered = _lower_opening(sentence), sentence.lower()
    for clues, pattern, replacement in _REWRITES:
        if any(map(lowered.__contains__, clues)):
            sentence = pattern.sub(replacement, sentence)
    sentence = _PASSIVE.sub(_in_active_voice, _lower_opening(sentence))
    words = list(filter(None, map(_spelt, _TOKEN.findall(sentence))))
    # "Not always" is far from "not".
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if word == "A" or word.lower() not in _FILLERS or (before == NOT and word == "always")
    ]


@cache
def _spelt(token: str) -> str:
    bare = _PUNCTUATION.sub("", token)
    return _SPELLINGS.get(bare.lower(), bare)


def _in_active_voice(found: re.Match[str]) -> str:
    subject, before, after, participle = found.groups("")
    return f"{before}{after} {_ACTIVE[participle]} {subject}"


def _lower_opening(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:] if re.match(r"[A-Z][a-z']*\s", sentence) else sentence


def _split_reason(words: list[str]) -> Claim:
    at = words.index("because", 1) if "because" in words[1:] else len(words)
    return Claim(tuple(words[:at]), tuple(words[at + 1 :]))
