"""From signals to an order, and to how sure it is that the best passage answers at all.

benchmarks/fit_ask.py fits the weights, on the questions in benchmarks/why/tuning.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from tekmemo_git.evidence import queries
from tekmemo_git.evidence.index import Entry, EvidenceIndex
from tekmemo_git.evidence.passages import Passage
from tekmemo_git.search.ask.question import Question
from tekmemo_git.search.ask.signals import Candidate, signals
from tekmemo_git.search.scores import Scored, Signals, weighed

if TYPE_CHECKING:
    from tekmemo_git.index.embedding.table import StaticEmbedder

WEIGHTS = {
    "dense": 3.98,
    "in_a_word": 6.48,
    "meaning": 2.89,
    "opening": 2.44,
    "path": 1.7,
    "code": 5.56,
    "removed": 1.89,
    "covered": 2.89,
    "phrase": 0.98,
    "lacks_name": -0.93,
    "lacks_number": -1.75,
    "specific": -0.36,
    "reasoning": 1.58,
    "explains": 0.6,
    "length": -0.96,
    "not_short": 2.33,
    "markup": -0.86,
    "subject_only": -1.59,
    "doc": 1.91,
    "test": -0.41,
    "removal": 2.16,
    "living": 0.9,
    "place": -0.65,
}
CONFIDENCE = {
    "base": -2.03,
    "specific": 7.99,
    "unseen": -14.01,
    "unsaid": -2.92,
    "lacks_name": -1.99,
    "lacks_number": -3.52,
    "lead": 1.14,
    "passages": -0.04,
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


def is_confident(
    question: Question, ranked: Sequence[tuple[Scored, Signals]], evidence: Sequence[Candidate]
) -> bool:
    entries = {each.entry.passage.key: each.entry for each in evidence}
    best = [entries.get(each.passage.key) for each, _ in ranked[:3]]
    # Records are few, so one word may well be enough to name one.
    if all(best) and _share_only_a_word(question, list(filter(None, best))):
        return False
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


def _share_only_a_word(question: Question, best: Sequence[Entry]) -> bool:
    """Among many passages, some will have any one word of a question by chance."""
    stems = {term.stem for term in question.terms}
    shared = (stems.intersection((*each.said, *each.code, *each.removed)) for each in best)
    is_large = question.passages >= _MANY_PASSAGES
    return is_large and len(stems) > 1 and all(len(each) < 2 for each in shared)
