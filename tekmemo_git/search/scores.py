"""A score is a weighted sum of signals. One more point makes a passage e times as likely."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from tekmemo_git.evidence.passages import Passage

Signals = dict[str, float]


class Scored(NamedTuple):
    score: float
    passage: Passage


def weighed(signals: Signals, weights: Mapping[str, float]) -> float:
    return sum(weights[name] * value for name, value in signals.items())


def best_first(found: Iterable[Scored]) -> list[Scored]:
    return sorted(found, key=lambda each: -each.score)


def close_to_best(ranked: Sequence[Scored], gap: float) -> list[Scored]:
    """What is further behind would be padding."""
    return [each for each in ranked if each.score >= ranked[0].score - gap]
