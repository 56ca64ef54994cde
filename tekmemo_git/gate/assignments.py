"""Random values and passwords given to secret-like names, in code, config and prose."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tekmemo_git.gate.hit import Hit
from tekmemo_git.gate.looks import is_passphrase, is_password, is_random
from tekmemo_git.gate.names import STEMS, Promise, promise_of
from tekmemo_git.gate.references import is_code, is_reference

# All patterns here read lower-case text, and every repetition in them has a bound.
_QUOTE = r"\\?[\"'`]"
_GAP = r"[ \t]{0,40}+"
_BREAK = r"\s{0,80}+"
_TYPE = r"(?::[\w&' .<>\[\]|?]{1,30}?| (?:as )?string|\[\d{0,4}\])"
_OPERATOR = r"(?:=>|[:?|!=]?==?|:[-=]?|<-|\|\|=?|\?\?=?|\?:|\bor\b)"
_ASSIGNED = "|".join(
    (
        rf"{_QUOTE}? {{1,9}}value={_GAP}",  # <add key="name" value="...">
        rf"{_QUOTE}?,?{_BREAK}{_QUOTE}?value{_QUOTE}?{_GAP}[:=]{_GAP}",  # name, then value: ...
        r"\" \{[^{}]{0,200}?default {0,20}= ",  # A Terraform variable.
        rf"</key>{_BREAK}<string>|\"?>(?:<!\[cdata\[)?(?=[^<\s]{{6,300}}+</)",  # XML
        rf"{_TYPE} ?= {_BREAK}(?=[\w.\[\]:]{{0,30}}\(?{_QUOTE})",  # name: str = "..."
        rf"(?:{_QUOTE})?[\])*]{{0,2}}{_GAP}{_OPERATOR}\*{{0,2}}{_GAP}"
        rf"(?:\(?{_BREAK}(?={_QUOTE})|[>|]-?\r?\n{_GAP})?",
        rf"(?:{_QUOTE},|\(){_BREAK}(?=[b@]?{_QUOTE})",  # set("name", "..."), setName("...")
    )
)
_SPOKEN = (
    r"[`*\"]{0,2}(?: \([^()\n]{1,40}\))?(?: (?:for|of|on|to|in|at|from|we|i|used)(?: [^\s]{1,40}){1,6}?)?"
    r"(?: (?:is|was|are|to|as|be|been|now|still|currently|set|reset|changed|rotated|has|just)){0,4}"
    r"(?:(?<= is)|(?<= was)|(?<= to)|(?<= as)|(?<= be)|(?<= now)|(?<= still)|(?<=ly)|:| =| -+>?):?\s"
    r"\*{0,2}"
)
_WRAPPER = r"(?:(?:new )?[\w.\[\]:]{1,30}\()?[bruln@]?"
_VALUE = (
    rf"(?:{_WRAPPER}\\?(?P<quote>[\"'`])(?:(?P=quote){{2}})?(?P<quoted>(?:(?!\\?(?P=quote)).){{8,600}}+)"
    # An unquoted value that is only a short word is dropped here, before Python sees it.
    r"|(?![a-z_.-]{0,11}+(?:[\s=:,;)]|\Z))"
    r"(?P<bare>(?:[^\s\"'`<&;,\\]|[&;,](?![\w .-]{0,30}=|\s)){8,600}+))"
)
_CANDIDATE = (
    rf"(?:{'|'.join(STEMS)})(?:[\w-]|\.(?=\w)){{0,40}}+"
    rf"(?=(?:{_ASSIGNED}|(?P<loose>{_SPOKEN}|[ \t]{{1,40}}+)){_VALUE})"
)
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"


def find_assignments(text: str, lowered: str) -> Iterator[Hit]:
    if not any(stem in lowered for stem in STEMS):
        return
    for found in re.finditer(_CANDIDATE, lowered):
        name, word_before = _name(text, lowered, *found.span())
        if promise := promise_of(name, word_before):
            quoted = found["quoted"] is not None
            start, end = found.span("quoted" if quoted else "bare")
            value = text[start:end] if quoted else text[start:end].rstrip(".,;:)]}>")
            # A flag or a setting takes its value after a space; in a sentence anything can follow.
            in_sentence = found["loose"] is not None and name.isalpha() and not quoted
            if _keeps(promise, value, quoted, in_sentence and name.lower()):
                rule = "password" if promise == "password" else "assigned-secret"
                yield Hit(rule, start, start + len(value))


def _name(text: str, lowered: str, start: int, end: int) -> tuple[str, str]:
    """The whole name around a stem, and the word that one space parts from it."""
    edge = max(0, start - 60)
    ahead = lowered[edge:start].rstrip(_NAME_CHARACTERS)
    word_before = ahead[:-1].rpartition(" ")[2].strip("#\"'(*\n") if ahead.endswith(" ") else ""
    return text[edge + len(ahead) : end], word_before


@lru_cache(maxsize=4096)
def _keeps(promise: Promise, value: str, quoted: bool, in_sentence: str | bool) -> bool:
    """Whether the value is what its name promises."""
    if promise == "password" and in_sentence not in ("pass", "passe", "pw"):
        secret = _is_password(value, quoted, bool(in_sentence))
    elif promise == "secret":
        secret = is_random(value, 16) and not re.fullmatch(
            r"(?:0x)?(?:[\dA-F]{16}|[\dA-F]{40})", value
        )
        secret = secret or (_is_strong(value) and is_password(value))
        secret = secret and (quoted or not is_code(value) or _is_plain_random(value))
    else:
        secret = _is_plain_random(value) and not re.fullmatch(r"(?:\w+[_:-])?[\da-fA-Fx-]+", value)
    return secret and not is_reference(value)


def _is_password(value: str, quoted: bool, in_sentence: bool) -> bool:
    if is_passphrase(value):
        return not in_sentence
    if not quoted and is_code(value):
        return _is_plain_random(value)
    return is_password(value) and (not in_sentence or bool(re.search(r"\d", value)))


def _is_strong(value: str) -> bool:
    return all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d", "[!@#$%^&*]"))


def _is_plain_random(value: str) -> bool:
    return bool(re.fullmatch(r"[\w+/=-]+", value)) and is_random(value, 20)
