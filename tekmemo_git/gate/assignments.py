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
_OPERATOR = r"(?:=>|[:?|!=]?==?|:[-=]?|<-|\|\|=?|(?<= )\?[?:]=?|\bor\b)"
_NEXT_LINE = (
    rf"[(\[{{]?{_BREAK}(?={_QUOTE}\S{{8,600}}?{_QUOTE}(?!:))|[>|]-?\r?\n{_GAP}|\r?\n{_GAP}- "
)
_LAST_ARGUMENT = rf"(?=[b@]?{_QUOTE}\S{{8,300}}?{_QUOTE}{_BREAK}[)}}])"
# What can stand between a name and its value in code and config.
_ASSIGNED = (
    # <add key="name" value="...">, or a name with a `value` field after it.
    rf"(?:{_QUOTE})?(?:,|: ?\{{)?{_BREAK}(?:{_QUOTE})?value(?:{_QUOTE})?{_GAP}[:=]{_GAP}",
    r"\" \{[^{}]{0,200}?default {0,20}= ",  # A Terraform variable.
    rf"</key>{_BREAK}<string>|\"?>(?=[^<\s]{{6,300}}+</)",  # XML
    rf"{_TYPE} ?= {_BREAK}(?=[\w.\[\]:]{{0,30}}\(?{_QUOTE})",  # name: str = "..."
    rf"(?: \d|{_QUOTE})?[\])*]{{0,2}}{_GAP}{_OPERATOR}\*{{0,2}}{_GAP}(?:{_NEXT_LINE})?",
    rf"(?:{_QUOTE},|\(){_BREAK}{_LAST_ARGUMENT}",  # set("name", "..."), setName("...")
)
# And in a sentence: "password (staging) for the admin account was changed to ...".
_SPOKEN = (
    r"[`*\"]{0,2}(?: \([^()\n]{1,40}\))?"
    r"(?: (?:for|of|on|to|in|at|from|we|i|used)(?: [^\s:,]{1,40}+){1,6}?)?"
    r"(?: (?:is|was|are|has|been|to|just|now|set|reset|changed|rotated)){0,3}"
    r"(?: (?:is|was|to|as|be|now|still|currently):?|:|(?<![\"`]),| [=|]| -+>?| --body| --value)"
    r"\s\*{0,2}"
)
_WRAPPER = r"(?:(?:new )?[\w.\[\]:]{1,30}+\()?[bruln@]?"  # []byte("..."), b"..."
_QUOTED = (
    rf"{_WRAPPER}\\?(?P<quote>[\"'`])(?:(?P=quote){{2}})?"
    r"(?P<quoted>(?>(?:(?!\\?(?P=quote)).){8,600}))"
)
# A short plain word is dropped here, before Python sees it. A separator ends an unquoted value
# only where another setting follows.
_UNQUOTED = (
    r"(?![a-z_.-]{0,11}+(?:[\s=:,;)]|\Z))"
    r"(?P<bare>(?>(?:[^\s\"'`<&;,\\]|[&;,](?![\w .-]{0,30}=|\s)){8,600}))"
)
_CANDIDATE = (
    rf"(?:{'|'.join(STEMS)})[\w.-]{{0,40}}+(?<!\.)"
    rf"(?=(?:{'|'.join(_ASSIGNED)}|(?P<loose>{_SPOKEN}|[ \t]{_GAP}))(?:{_QUOTED}|{_UNQUOTED}))"
)
_IDENTIFIER = (
    r"(?:[\w-]{1,30}[_:-])?(?:0x)?[\da-fA-F-]{12,}"  # A hash or a UUID, perhaps with a label.
)
_PGP_KEY_ID = r"(?:0x)?(?:[\dA-F]{16}|[\dA-F]{40})"
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"


def find_assignments(text: str, lowered: str) -> Iterator[Hit]:
    if not any(stem in lowered for stem in STEMS):
        return
    for found in re.finditer(_CANDIDATE, lowered):
        name, ahead = _name(text, lowered, *found.span())
        # A flag or a setting takes its value after a space; in a sentence anything can follow.
        in_sentence = found["loose"] is not None and name.isalpha()
        if not (promise := _promise(name, ahead, in_sentence)):
            continue
        quoted = found["quoted"] is not None
        start, end = found.span("quoted" if quoted else "bare")
        value = text[start:end] if quoted else text[start:end].rstrip(".,;:)]}>")
        if _is_kept(promise, value, quoted, in_sentence) and not _is_hash(
            value, ahead, in_sentence
        ):
            rule = "password" if promise == "password" else "assigned-secret"
            yield Hit(rule, start, start + len(value))


def _name(text: str, lowered: str, start: int, end: int) -> tuple[str, str]:
    """The whole name around a stem, and a little of its line ahead of that."""
    edge = max(0, start - 60)
    ahead = lowered[edge:start].rstrip(_NAME_CHARACTERS)
    return text[edge + len(ahead) : end], ahead.rpartition("\n")[2]


def _promise(name: str, ahead: str, in_sentence: bool) -> Promise | None:
    if in_sentence and name.lower() == "pass":  # The verb.
        return "hint"
    if "arn:" in ahead.rpartition(" ")[2]:  # Inside the name of an AWS resource.
        return None
    word_before = re.search(r"\b([a-z]+)[ (]\Z", ahead[-20:])
    return promise_of(name, word_before[1] if word_before else "")


def _is_hash(value: str, ahead: str, in_sentence: bool) -> bool:
    """Hex after a file's path, or in a sentence such as "the hash of the key is ..."."""
    spoken = in_sentence and re.search(r"\b(?:commit|sha|hash|digest|checksum|fingerprint)", ahead)
    return bool((spoken or ahead.endswith("/")) and re.fullmatch(_IDENTIFIER, value))


@lru_cache(maxsize=4096)
def _is_kept(promise: Promise, value: str, quoted: bool, in_sentence: bool) -> bool:
    """Whether the value is what its name promises."""
    if promise == "hint":
        kept = _is_plain_random(value) and not re.fullmatch(_IDENTIFIER, value)
    elif promise == "password" and is_passphrase(value):
        kept = quoted or not in_sentence
    elif not quoted and is_code(value):
        kept = _is_plain_random(value.replace(".", ""))
    elif promise == "password":
        kept = is_password(value) and not (in_sentence and re.fullmatch(r"\D*|\w{,8}", value))
    else:
        kinds = sum(bool(re.search(kind, value)) for kind in ("[A-Z]", r"\d", "[!@#$%^&*]"))
        needed = 2 if promise == "secret" and not in_sentence else 3
        chosen = kinds >= needed and not value.isupper() and is_password(value)
        kept = chosen or (is_random(value, 16) and not re.fullmatch(_PGP_KEY_ID, value))
    return kept and not is_reference(value)


def _is_plain_random(value: str) -> bool:
    return bool(re.fullmatch(r"[\w+/=-]+", value)) and is_random(value, 24)
