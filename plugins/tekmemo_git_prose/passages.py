"""Choosing the passages to keep, each with enough around it to stand alone."""

import re
from typing import Any

from tekmemo_git_prose.cues import ROUTINE, Cue, cues_in, kind_of, sentences, weigh, wording

_THRESHOLD = 3
_LONGEST_TITLE = 120
_ENOUGH_CONTEXT = 900
# A message of up to this many paragraphs is about one thing. A longer one is read in parts.
_ONE_TOPIC = 8
_PULL_NUMBER = re.compile(r"(?: \(#\d+\))+$")
_POINTS_BACK = re.compile(
    r"\W*(?:th(?:is|at|ese|ose|ey)|it|instead|so|but|however|also|and|therefore|thus|hence|now"
    r"|here|then|otherwise|alternatively|another|as (?:a result|such)|for (?:th\w+|now)|to \w+ th)",
    re.I,
)


def pick_records(text: str) -> list[dict[str, Any]]:
    subject, *body = text.split("\n\n")
    subject = _PULL_NUMBER.sub("", subject)
    if len(subject) > _LONGEST_TITLE or not body or len(sentences(subject)) > 1:
        subject, body = "", [subject, *body]
    paragraphs = _with_their_lists(body)
    cues = [cues_in(each) for each in paragraphs]
    handicap = ROUTINE.weight if ROUTINE.pattern.search(wording(subject)) else 0
    if len(paragraphs) <= _ONE_TOPIC:
        groups = [(frozenset().union(cues_in(subject), *cues), _best(cues))]
    else:
        groups = [(found, [number]) for number, found in enumerate(cues)]
    return [
        _record(subject, _passage(subject, paragraphs, numbers), found)
        for found, numbers in groups
        if weigh(found) + handicap >= _THRESHOLD
    ]


def _with_their_lists(blocks: list[str]) -> list[str]:
    paragraphs: list[str] = []
    for block in blocks:
        if block.startswith("- ") and paragraphs and paragraphs[-1].split("\n")[0].endswith(":"):
            paragraphs[-1] += "\n" + block
        else:
            paragraphs.append(block.removeprefix("- "))
    return paragraphs


def _best(cues: list[frozenset[Cue]]) -> list[int]:
    return [number for number, found in enumerate(cues) if found] or [0]


def _passage(subject: str, paragraphs: list[str], numbers: list[int]) -> str:
    first = numbers[0]
    while first and _POINTS_BACK.match(paragraphs[first]):
        first -= 1
    kept = paragraphs[first : numbers[0]] + [paragraphs[number] for number in numbers]
    if subject and _POINTS_BACK.match(kept[0]):
        kept.insert(0, subject)
    return "\n\n".join(kept)


def _record(subject: str, content: str, cues: frozenset[Cue]) -> dict[str, Any]:
    confidence = round(0.5 + 0.05 * (weigh(cues) - _THRESHOLD), 2)
    return {"kind": kind_of(cues), "title": subject, "content": content, "confidence": confidence}
