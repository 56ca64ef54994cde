"""Showing a reason once, though a commit, a comment and a changelog may all give it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tekmemo_git.evidence.passages import Passage
from tekmemo_git.evidence.terms import terms
from tekmemo_git.search.scores import Scored

_SHARE, _CLOSE_SHARE = 0.75, 0.5
# Two texts that differ in a number or a negation say different things, however alike they are.
_TELLING = re.compile(r"(?<![#\w])\d+\b|\b(?:not|never|no)\b")


class _Wording(NamedTuple):
    terms: set[str]
    pairs: set[tuple[str, str]]
    telling: set[str]


def contains(whole: str, part: str) -> bool:
    """Whether `whole` says all that `part` does, in much the same words."""
    (_, all_pairs, all_telling), (_, pairs, telling) = _wording(whole), _wording(part)
    return len(pairs & all_pairs) >= _SHARE * len(pairs) > 0 and telling <= all_telling


def says_the_same(one: str, other: str) -> bool:
    return contains(one, other) or contains(other, one)


def is_close(one: str, other: str) -> bool:
    """Whether the shorter of the two is mostly in the words of the other, in any order."""
    shorter, longer = sorted((_wording(one).terms, _wording(other).terms), key=len)
    return len(shorter & longer) >= _CLOSE_SHARE * len(shorter) > 0


def without_copies(ranked: Iterable[Scored], most: int) -> list[Scored]:
    """A passage that says more takes the place of one that it contains."""
    kept: list[Scored] = []
    for each in ranked:
        for place, (score, other) in enumerate(kept):
            if _repeats(each.passage, other):
                break
            if _repeats(other, each.passage):
                kept[place] = Scored(score, each.passage)
                break
        else:
            if len(kept) == most:
                break
            kept.append(each)
    return kept


def _repeats(copy: Passage, original: Passage) -> bool:
    """A record is never dropped: the team stands behind each one."""
    is_comparable = not copy.id and (copy.marks == original.marks or not original.marks)
    return is_comparable and contains(original.text, copy.text)


@lru_cache(1000)
def _wording(text: str) -> _Wording:
    said = terms(text)
    telling = _TELLING.findall(re.sub(r"n['’]t\b|(?<=can)not", " not", text.lower()))
    return _Wording(set(said), set(pairwise(said)) or {(term, "") for term in said}, set(telling))
