"""Tokens that give themselves away by their shape."""

import re
from collections.abc import Iterator
from functools import cache

from tekmemo_git.gate.hit import Hit
from tekmemo_git.gate.providers import SHAPES, Shape
from tekmemo_git.gate.values import is_placeholder, is_random, roughness

_IN_TOKENS = b"!$%+-./:=@_~"
# Turns each character that a token can hold into an x, and any other into a space.
_MASK = b"".join(b"x" if bytes([c]).isalnum() or c in _IN_TOKENS else b" " for c in range(256))
_ANCHORS = [(anchor, shape) for shape in SHAPES for anchor in shape.anchors.split()]
_LONGEST_LEAD = 64
# Lower than for a value with no telling prefix: it only has to rule out words.
_MIN_ROUGHNESS = 0.33
_MIN_ROUGHNESS_IN_CAPITALS = 0.2  # An AWS key is short, and has no changes of case to count.


def find_tokens(text: str) -> Iterator[Hit]:
    """Only a shape whose anchor is in some long unbroken run is compiled and searched for."""
    for anchor, shape in _anchors_in(" ".join(_long_runs(text))):
        for found in _pattern(anchor, shape).finditer(text):
            start = _start(text, found.start(), shape)
            if start is None or _inside_blob(text[max(0, start - 61) : start], anchor):
                continue
            if _is_real(text[start : found.end()], found["rest"], anchor):
                yield Hit(shape.rule, start, found.end())


def _anchors_in(runs: str) -> list[tuple[str, Shape]]:
    # Looking for one character is far quicker, and rules out most anchors in encoded data.
    present = {character for character in map(chr, range(128)) if character in runs}
    return [each for each in _ANCHORS if present.issuperset(each[0]) and each[0] in runs]


def _long_runs(text: str) -> set[str]:
    """Without the many that hold no digit and no capital, which are names and paths."""
    mask = text.encode("ascii", "replace").translate(_MASK)
    runs = {text[found.start() : found.end()] for found in re.finditer(b"x" * 20 + b"x*", mask)}
    return {run for run in runs if not run.islower() or any(map(run.__contains__, "0123456789"))}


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
    least = _MIN_ROUGHNESS_IN_CAPITALS if body.isupper() and len(body) < 20 else _MIN_ROUGHNESS
    return roughness(body) >= least and not is_placeholder(body)
