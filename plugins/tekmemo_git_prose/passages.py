"""Choosing the passages to keep, each with enough around it to stand alone."""

import re
from collections.abc import Iterator
from typing import Any

from tekmemo_git_prose.cues import IN_SUBJECT
from tekmemo_git_prose.reading import Found, cues_in, kind_of, sentences, weigh

_THRESHOLD = 3
_LONGEST_TITLE = 120
_RECORD_LENGTH = 1_000
# A message of up to this many paragraphs is about one thing. A longer one is read in parts.
_ONE_TOPIC = 6
_PULL_NUMBER = re.compile(r"(?: \(#\d+\))+$")
_POINTS_BACK = re.compile(
    r"\W*(?:th(?:is|at|ese|ose|ey)|it|instead|so|but|however|also|and|therefore|thus|hence|now"
    r"|here|then|otherwise|alternatively|another|as (?:a result|such)|(?:\w+ ){1,3}this)\b",
    re.I,
)


def pick_records(text: str) -> list[dict[str, Any]]:
    subject, *body = text.split("\n\n")
    subject = _PULL_NUMBER.sub("", subject)
    # A comment or a note starts straight away with what it has to say.
    if len(subject) > _LONGEST_TITLE or not body or len(sentences(subject)) > 1:
        subject, body = "", [subject, *body]
    paragraphs = _with_their_lists(body)
    return [
        {
            "kind": kind_of(cues),
            "title": subject,
            "content": _passage(subject, paragraphs, numbers),
            "confidence": round(0.5 + 0.05 * (weigh(cues) - _THRESHOLD), 2),
        }
        for cues, numbers in _topics(subject, paragraphs)
        if weigh(cues) >= _THRESHOLD
    ]


def _with_their_lists(blocks: list[str]) -> list[str]:
    paragraphs: list[str] = []
    for block in blocks:
        if block.startswith("- ") and paragraphs and paragraphs[-1].split("\n")[0].endswith(":"):
            paragraphs[-1] += "\n" + block
        else:
            paragraphs.append(block.removeprefix("- "))
    return paragraphs


def _topics(subject: str, paragraphs: list[str]) -> Iterator[tuple[Found, list[int]]]:
    """The cues of each topic, and the numbers of its paragraphs, the most telling first."""
    found = [cues_in(each) for each in paragraphs]
    leaning = cues_in(subject, IN_SUBJECT)
    if len(paragraphs) <= _ONE_TOPIC:
        ranked = sorted(range(len(found)), key=lambda number: -weigh(found[number]))
        yield leaning.union(cues_in(subject), *found), ranked
    else:
        yield from ((leaning | cues, [number]) for number, cues in enumerate(found))


def _passage(subject: str, paragraphs: list[str], ranked: list[int]) -> str:
    """The best paragraph, whichever others fit, and what any of them refers back to."""
    kept: set[int] = set()
    for number in ranked:
        more = kept | {number}
        if number and _POINTS_BACK.match(paragraphs[number]):
            more.add(number - 1)
        if not kept or sum(len(paragraphs[each]) for each in more) <= _RECORD_LENGTH:
            kept = more
    passage = [paragraphs[number] for number in sorted(kept)]
    if subject and _POINTS_BACK.match(passage[0]):
        passage.insert(0, subject)
    return "\n\n".join(passage)
