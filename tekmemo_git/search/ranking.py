"""From signals to an order, and to how sure it is that the best passage answers at all.

benchmarks/fit_ask.py fits the weights, on the questions in benchmarks/why/tuning.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from tekmemo_git.evidence import queries
from tekmemo_git.evidence.index import EvidenceIndex
from tekmemo_git.evidence.passages import Passage
from tekmemo_git.search.question import Question
from tekmemo_git.search.scores import Scored, Signals, weighed
from tekmemo_git.search.signals import Candidate, signals

if TYPE_CHECKING:
    from tekmemo_git.embedding.table import StaticEmbedder

WEIGHTS = {
    "dense": 4.07,
    "in_a_word": 6.71,
    "meaning": 3.57,
    "opening": 2.03,
    "path": 2.11,
    "code": 5.35,
    "removed": 2.0,
    "covered": 2.45,
    "phrase": 1.26,
    "lacks_name": -0.78,
    "lacks_number": -0.85,
    "specific": 0.08,
    "reasoning": 1.39,
    "explains": 0.54,
    "length": -1.04,
    "not_short": 2.21,
    "markup": -1.17,
    "subject_only": -1.89,
    "doc": 1.86,
    "test": -0.48,
    "removal": 1.71,
    "living": 0.91,
    "place": -0.6,
}
CONFIDENCE = {
    "base": -1.71,
    "specific": 7.67,
    "unseen": -14.82,
    "unsaid": -2.94,
    "lacks_name": -1.94,
    "lacks_number": -5.64,
    "lead": 1.42,
    "passages": -0.07,
}

# Twice as many candidates find no more answers.
DEPTH = 50
_RIVALS = 10
# Among far fewer passages than this, most words are unseen whether or not there is an answer.
_MANY_PASSAGES = 1000
_LARGEST_FITTED = 20_000


def matching_evidence(
    index: EvidenceIndex,
    question: Question,
    paths: Sequence[str] = (),
    also: Sequence[Passage] = (),
    depth: int = DEPTH,
) -> list[Candidate]:
    """The best by BM25, and `also`, which are placed as if they were among the best."""
    entries = queries.matching(index, [term.stem for term in question.terms], paths, depth)
    placed = {entry.passage.key: (entry, place) for place, entry in enumerate(entries)}
    for place, passage in enumerate(also):
        if entry := queries.entry_of(index, passage):
            placed[passage.key] = entry._replace(passage=passage), place
    return [Candidate(*each, queries.living_share(index, each[0])) for each in placed.values()]


def scored(
    question: Question,
    candidates: Sequence[Candidate],
    model: StaticEmbedder | None,
    bonuses: Mapping[str, float],
) -> list[tuple[Scored, Signals]]:
    """Best first. `bonuses` are more points for some passages, by their keys."""
    passages = [each.entry.passage for each in candidates]
    found = [
        (Scored(weighed(values, WEIGHTS) + bonuses.get(passage.key, 0), passage), values)
        for passage, values in zip(passages, signals(question, candidates, model), strict=True)
    ]
    return sorted(found, key=lambda each: -each[0].score)


def is_confident(question: Question, ranked: Sequence[tuple[Scored, Signals]]) -> bool:
    scores = [(each.score, values) for each, values in ranked]
    return bool(scores) and weighed(confidence_signals(question, scores), CONFIDENCE) > 0


def confidence_signals(question: Question, ranked: Sequence[tuple[float, Signals]]) -> Signals:
    """`ranked` has each candidate's score and signals, best first."""
    rivals = [score for score, _ in ranked[:_RIVALS]]
    size = question.passages / (question.passages + _MANY_PASSAGES)
    return {
        "base": 1,
        "specific": max(values["specific"] for _, values in ranked[:3]),
        "unseen": size * sum(term.rarity for term in question.terms if term.is_unseen),
        "unsaid": size
        * sum(term.rarity for term in question.terms if term.stem in question.unsaid),
        "lacks_name": min(values["lacks_name"] for _, values in ranked[:3]),
        "lacks_number": min(values["lacks_number"] for _, values in ranked[:3]),
        "lead": size * (rivals[0] - sum(rivals) / len(rivals)),
        "passages": math.log(min(question.passages, _LARGEST_FITTED) + 10),
    }
