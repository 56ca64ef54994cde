"""Tokens that give themselves away by their shape."""

import re
from collections.abc import Iterator
from functools import cache

from tekmemo_git.gate.hit import Hit
from tekmemo_git.gate.looks import is_placeholder, is_random, roughness
from tekmemo_git.gate.providers import SHAPES, Shape

_LONG_RUN = re.compile(r"[!#-&*+\--;=?-Z^-z|~]{20,}")
_ANCHORS = [(anchor, shape) for shape in SHAPES for anchor in shape.anchors.split()]
_LONGEST_LEAD = 64
# Lower than for a value with no telling prefix: it only has to rule out words.
_MIN_ROUGHNESS = 0.33


def find_tokens(text: str) -> Iterator[Hit]:
    """Only a shape whose anchor is in some long unbroken run is compiled and searched for."""
    runs = " ".join(set(_LONG_RUN.findall(text)))
    possible = (each for initial in set(runs) for each in _anchors_from(initial))
    for anchor, shape in [each for each in possible if each[0] in runs]:
        for found in _pattern(anchor, shape).finditer(text):
            start = _start(text, found.start(), shape)
            if start is None or _inside_blob(text[max(0, start - 61) : start], anchor):
                continue
            if _is_real(text[start : found.end()], found["rest"], anchor):
                yield Hit(shape.rule, start, found.end())


@cache
def _anchors_from(initial: str) -> list[tuple[str, Shape]]:
    return [each for each in _ANCHORS if each[0][0] == initial]


@cache
def _pattern(anchor: str, shape: Shape) -> re.Pattern[str]:
    # With the literal first, the search skips ahead as quickly as str.find.
    literal = re.escape(anchor)
    # A token starts a word, or follows an escape such as \n or %3D.
    edge = rf"(?:(?<![A-Za-z0-9]{literal})|(?<=\\[nrt]{literal})|(?<=%[23][0-9A-F]{literal}))"
    return re.compile(rf"{literal}{'' if shape.lead else edge}(?P<rest>{shape.rest})", re.ASCII)


def _start(text: str, anchor_at: int, shape: Shape) -> int | None:
    if not shape.lead:
        return anchor_at
    lead = re.compile(rf"(?:{shape.lead})\Z", re.ASCII)
    found = lead.search(text, max(0, anchor_at - _LONGEST_LEAD), anchor_at)
    return found.start() if found else None


def _inside_blob(before: str, anchor: str) -> bool:
    """Enough encoded data holds every short anchor by chance."""
    blob = len(anchor) <= 4 and re.search(r"(?:[\w+/-]{30}|[\w+/]{59}\r?\n)\Z", before)
    return bool(blob and roughness(before) > 0.5)


def _is_real(token: str, rest: str, anchor: str) -> bool:
    body = rest if len(rest) >= 12 else token
    if len(anchor) < 4:
        return is_random(body, 20)
    return roughness(body) >= _MIN_ROUGHNESS and not is_placeholder(body)
