"""Choosing the passages to keep, each with enough around it to stand alone."""

import re
from collections.abc import Iterator
from typing import Any

from tekmemo_git_prose.cues import IN_SUBJECT
from tekmemo_git_prose.reading import (
    THRESHOLD,
    Found,
    confidence,
    cues_in,
    kind_of,
    sentences,
    weigh,
)

_SHORT_SUBJECT, _LONGEST_SUBJECT = 72, 120
_RECORD_LENGTH = 1_200
# Weak cues pile up in any long text, so only the best few paragraphs count.
_COUNTED_PARAGRAPHS = 3
_MOST_PARAGRAPHS_ON_ONE_TOPIC = 14
_PULL_NUMBER = re.compile(r"(?: \(#\d+\))+$")
_MINUTES = re.compile(
    r"\b(?:meeting|minutes|retro(?:spective)?|stand-?up|agenda|weekly)\b|\bnotes\b(?:$|\W+\d)"
    r"|\d{4}-\d\d-\d\d$",
    re.I,
)
_POINTS_BACK = re.compile(
    r"\W*(?:th(?:is|at|ese|ose|ey)|it|instead|so|but|however|also|and|therefore|thus|hence|now"
    r"|here|then|otherwise|alternatively|another|specifically|namely|as (?:a result|such)"
    r"|the reason|(?:\w+ ){1,3}this)\b",
    re.I,
)


def pick_records(text: str) -> list[dict[str, Any]]:
    subject, paragraphs = _split(text)
    return [
        {
            "kind": kind_of(found, cues_in(subject)),
            "title": subject,
            "content": _passage(subject, paragraphs, numbers),
            "confidence": confidence(found),
        }
        for found, numbers in _topics(subject, paragraphs)
        if weigh(found) >= THRESHOLD
    ]


def _split(text: str) -> tuple[str, list[str]]:
    first, *blocks = text.split("\n\n")
    first = _PULL_NUMBER.sub("", first)
    # A comment or a note starts straight away with what it has to say.
    longest = _LONGEST_SUBJECT if len(sentences(first)) == 1 else _SHORT_SUBJECT
    is_subject = blocks and len(first) <= longest
    return (
        (first, _with_their_lists(blocks))
        if is_subject
        else ("", _with_their_lists([first, *blocks]))
    )


def _with_their_lists(blocks: list[str]) -> list[str]:
    paragraphs: list[str] = []
    for block in blocks:
        if block.startswith("- ") and paragraphs and paragraphs[-1].partition("\n")[0][-1:] == ":":
            paragraphs[-1] += "\n" + block
        else:
            paragraphs.append(block.removeprefix("- "))
    return paragraphs


def _topics(subject: str, paragraphs: list[str]) -> Iterator[tuple[Found, list[int]]]:
    """The cues of each topic, and the numbers of its paragraphs, the most wanted first."""
    found = [cues_in(each) for each in paragraphs]
    if subject and len(found) <= _MOST_PARAGRAPHS_ON_ONE_TOPIC and not _MINUTES.search(subject):
        ranked = sorted(range(len(found)), key=lambda number: -weigh(found[number]))
        best = (found[number] for number in ranked[:_COUNTED_PARAGRAPHS])
        # The first paragraph sets the scene, whatever its cues.
        yield cues_in(subject, IN_SUBJECT).union(cues_in(subject), *best), [ranked[0], 0, *ranked]
    else:
        for run in _runs(paragraphs):
            yield frozenset().union(*(found[number] for number in run)), run


def _runs(paragraphs: list[str]) -> list[list[int]]:
    """Paragraph numbers, grouped so that one that refers back stays with what it refers to."""
    runs: list[list[int]] = []
    for number, paragraph in enumerate(paragraphs):
        if runs and len(runs[-1]) < _COUNTED_PARAGRAPHS and _POINTS_BACK.match(paragraph):
            runs[-1].append(number)
        else:
            runs.append([number])
    return runs


def _passage(subject: str, paragraphs: list[str], wanted: list[int]) -> str:
    """As many of the paragraphs as fit, each with what it refers back to."""
    kept: set[int] = set()
    for number in wanted:
        refers_back = number and _POINTS_BACK.match(paragraphs[number])
        more = kept | {number, number - 1 if refers_back else number}
        if not kept or sum(len(paragraphs[each]) for each in more) <= _RECORD_LENGTH:
            kept = more
    # A final colon introduced code or a quotation, which is gone.
    passage = [re.sub(r":$", ": […]", paragraphs[number]) for number in sorted(kept)]
    if subject and _POINTS_BACK.match(passage[0]):
        passage.insert(0, subject)
    return "\n\n".join(passage)
