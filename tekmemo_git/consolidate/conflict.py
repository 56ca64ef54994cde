"""Why two records about one thing may not both hold. A guess, for a person to judge."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import product, takewhile
from operator import eq

from tekmemo_git.consolidate.wording import Claim, claims
from tekmemo_git.index.filler import FILLER
from tekmemo_git.index.stems import stem
from tekmemo_git.system.terminal import one_line

Words = list[str]


@cache
def _stem(word: str) -> str:
    return stem(word.strip('`"').casefold())


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(_stem, words.split()))


_AGAINST = _stems(
    "not no without avoid stop drop ban banned forbid forbidden prohibit disallow deny reject"
    " disable off exclude remove skip deprecated optional false"
)
_FOR = _stems(
    "use with allow permit accept enable on include add keep require mandatory true turn prefer"
)
_GLUE = _stems("is be been should can may will to of for in at it this that any longer more")
_OPPOSITES = [
    _stems(pair)
    for pair in (
        *("before after", "above below", "min max", "minimum maximum", "least most", "more less"),
        *("public private", "sync async", "synchronous asynchronous", "increase decrease"),
        *("first last", "mutable immutable", "ascending descending", "tabs spaces", "< >"),
    )
]
_DIRECTIONS = _stems("over instead than not before after from to into with by")
_CHOOSING = _stems("use prefer choose chose adopt pick")
_INTRODUCING = _stems("in on with to via through as is")
_FIRST_CLAIMS = 3
_SHORT_NAME = 3
_LEAST_FRAME = 2
_SAME_SUBJECT = 0.75


def conflict(first: str, second: str) -> str | None:
    """A few words on how the texts disagree, or None."""
    pairs = product(_leading_claims(first, second), _leading_claims(second, first))
    return next((why for pair in pairs for why in _clashes(*pair)), None)


def differ_in_a_number(first: str, second: str) -> bool:
    """Whether one opens as the other does, perhaps with a few words more, but for its numbers."""
    words = [
        {_stem(word) for claim in claims(text)[:1] for word in claim.words}
        for text in (first, second)
    ]
    numbers = [{word for word in each if word[:1].isdigit()} for each in words]
    shorter, longer = sorted(
        (w - n - _GLUE - FILLER for w, n in zip(words, numbers, strict=True)), key=len
    )
    is_one_subject = len(shorter) >= _LEAST_FRAME and shorter <= longer
    return is_one_subject and bool(numbers[0] - numbers[1] and numbers[1] - numbers[0])


def _leading_claims(text: str, other: str) -> list[Claim]:
    """The claims that open `text`, less those that both texts make."""
    return [claim for claim in claims(text)[:_FIRST_CLAIMS] if claim not in claims(other)]


def _clashes(first: Claim, second: Claim) -> Iterator[str]:
    ours, theirs = ([_stem(word) for word in claim.words] for claim in (first, second))
    if _is_against(ours) != _is_against(theirs) and _same_subject(ours, theirs):
        yield "one is for, the other against"
    if _trade_places(ours, theirs):
        yield "the same things, the other way round"
    start = _shared_start(ours, theirs)
    end = _shared_start(ours[start:][::-1], theirs[start:][::-1])
    old, new = first.words[start : len(ours) - end], second.words[start : len(theirs) - end]
    if start + end >= _LEAST_FRAME and _are_rivals(ours[start - 1] if start else "", old, new):
        yield f"{one_line(' '.join(old), 40)} against {one_line(' '.join(new), 40)}"


def _shared_start(first: Words, second: Words) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


def _is_against(words: Words) -> bool:
    return sum(word in _AGAINST for word in words) % 2 == 1


def _same_subject(first: Words, second: Words) -> bool:
    ours, theirs = (set(words) - _AGAINST - _FOR - _GLUE for words in (first, second))
    shared = len(ours & theirs)
    return shared > 0 and 2 * shared >= _SAME_SUBJECT * (len(ours) + len(theirs))


def _trade_places(first: Words, second: Words) -> bool:
    """As in "X over Y" and "Y over X": words cross a direction word both ways."""
    if Counter(first) != Counter(second):
        return False
    for word in _DIRECTIONS.intersection(first):
        ours, theirs = (set(words[: words.index(word)]) - _GLUE for words in (first, second))
        if ours - theirs and theirs - ours:
            return True
    return False


def _are_rivals(before: str, old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    """Whether two stretches that fill the same place in a sentence exclude each other."""
    if not all(0 < len(words) <= _SHORT_NAME for words in (old, new)):
        return False
    if {_stem(word) for word in old + new} in _OPPOSITES or before in _CHOOSING:
        return True
    if all(re.match(r"[v<>=~^$]*\d", words[0]) for words in (old, new)):
        return True
    return before in _INTRODUCING and not any(words[0].islower() for words in (old, new))
