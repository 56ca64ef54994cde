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
        rf"(?:{_QUOTE},|\(){_BREAK}(?=[b@]?{_QUOTE}\S{{8,300}}?{_QUOTE}\s{{0,40}}[)}}])",  # set("name", "..."), setName("...")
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
_IDENTIFIER = r"(?:\w+[_:-])?[\da-fA-Fx-]+"  # A hash or a UUID, perhaps with a label.
_PGP_KEY_ID = r"(?:0x)?(?:[\dA-F]{16}|[\dA-F]{40})"
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"


def find_assignments(text: str, lowered: str) -> Iterator[Hit]:
    if not any(stem in lowered for stem in STEMS):
        return
    for found in re.finditer(_CANDIDATE, lowered):
        name, word_before = _name(text, lowered, *found.span())
        # A flag or a setting takes its value after a space; in a sentence anything can follow.
        in_sentence = found["loose"] is not None and name.isalpha()
        is_verb = in_sentence and name.lower() == "pass"
        if promise := "hint" if is_verb else promise_of(name, word_before):
            quoted = found["quoted"] is not None
            start, end = found.span("quoted" if quoted else "bare")
            value = text[start:end] if quoted else text[start:end].rstrip(".,;:)]}>")
            if _is_kept(promise, value, quoted, in_sentence):
                rule = "password" if promise == "password" else "assigned-secret"
                yield Hit(rule, start, start + len(value))


def _name(text: str, lowered: str, start: int, end: int) -> tuple[str, str]:
    """The whole name around a stem, and the word that one space parts from it."""
    edge = max(0, start - 60)
    ahead = lowered[edge:start].rstrip(_NAME_CHARACTERS)
    word_before = ahead[:-1].rpartition(" ")[2].strip("#\"'(*\n") if ahead.endswith(" ") else ""
    return text[edge + len(ahead) : end], word_before


@lru_cache(maxsize=4096)
def _is_kept(promise: Promise, value: str, quoted: bool, in_sentence: bool) -> bool:
    """Whether the value is what its name promises."""
    if promise == "hint":
        kept = _is_plain_random(value) and not re.fullmatch(_IDENTIFIER, value)
    elif promise == "password" and is_passphrase(value):
        kept = quoted or not in_sentence
    elif not quoted and is_code(value):
        kept = _is_plain_random(value)
    elif promise == "password":
        kept = is_password(value) and not (in_sentence and re.fullmatch(r"\D*|\w{,8}", value))
    else:
        random = is_random(value, 16) and not re.fullmatch(_PGP_KEY_ID, value)
        kept = random or (_is_strong(value) and is_password(value))
    return kept and not is_reference(value)


def _is_strong(value: str) -> bool:
    return all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d", "[!@#$%^&*]"))


def _is_plain_random(value: str) -> bool:
    return bool(re.fullmatch(r"[\w+/=-]+", value)) and is_random(value, 20)
