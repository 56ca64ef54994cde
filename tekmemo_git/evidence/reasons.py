"""Telling text that says why from text that says what. The cues are English."""

from __future__ import annotations

import math
import re
from functools import lru_cache

_WORD = re.compile(r"[a-z]+(?:['’]t)?")
_CAUSE = "because since due cause causes caused causing reason reasons why rationale therefore"
_AIM = """avoid avoids avoiding prevent prevents preventing otherwise ensure ensures workaround
    allow allows lets"""
_CUES = tuple(
    frozenset(words.split())
    for words in (
        f"{_CAUSE} hence thus so",
        _AIM,
        "not no never without cannot don't doesn't can't isn't won't didn't wasn't aren't",
        """fail fails failed failing failure break breaks breaking broke broken bug bugs crash
        crashes leak leaks race slow slower problem problems issue issues wrong hang deadlock""",
        "would could might may can will",
        "need needs needed must require requires required necessary",
        "but however although though unfortunately instead rather",
        "we i our us",
    )
)
_EXPLAINING = _CUES[0] | _CUES[1]


def reasoning(text: str) -> float:
    """From 0 to about 2: how many kinds of word `text` has of those that arguments use."""
    words = _words(text)
    return math.log1p(sum(not words.isdisjoint(cue) for cue in _CUES))


def explains(text: str) -> bool:
    """Whether `text` names a cause or an aim outright."""
    return not _words(text).isdisjoint(_EXPLAINING)


@lru_cache(1)
def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower().replace("’", "'")))
