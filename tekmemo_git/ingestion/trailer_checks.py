"""Mistakes in a message's trailers, for the commit-msg hook."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from tekmemo_git.ingestion.trailers import (
    KEYS,
    Trailer,
    find_trailers,
    grouped,
    ids_in,
    parse_trailers,
    spoken_lines,
    tags_in,
)
from tekmemo_git.model.rows import MAX_CONTENT, MAX_LIST
from tekmemo_git.system.terminal import one_line

_COMMIT = re.compile(r"[0-9a-f]{7,64}")
_KEY = re.compile(r"\s*(?:[*+-]\s+)?([A-Z][A-Za-z]+)(?:: +|：)\S")
_NAMES = "|".join(spelt for key in KEYS for spelt in (key.title(), key.upper()))
_WRONG_MARK = re.compile(rf"\s*(?:[*+-]\s+)?\[?({_NAMES})(?:\]| ?[;；=]| [-–—]+ | ?[-=]>|::|ï¼)")
_MID_LINE = re.compile(rf"\S +({_NAMES})(?:: |：)\S")
_REAL_WORDS = ("constant", "derision", "superseded", "constrained", "preferred")
_LIKENESS = 0.82


def trailer_problems(message: str) -> list[str]:
    """What would keep the message's trailers from being recorded as their author meant."""
    trailers = find_trailers(message)
    has_statement = bool(grouped(trailers))
    return [problem for each in trailers if (problem := _problem(each, has_statement))]


def misspellings(message: str) -> Iterator[str]:
    """The subject is left alone: what stands before its colon is an area of the code."""
    lines, taken = list(spoken_lines(message)), {each.start for each in find_trailers(message)}
    for line in (line for number, line in enumerate(lines) if number not in taken):
        if found := _WRONG_MARK.match(line):
            yield f"`{found[0].strip()}` is ignored; a trailer is written `{found[1].title()}: …`"
        elif found := _MID_LINE.search(re.sub("`[^`]*`", "code", line)):
            yield f"`{found[1]}:` is ignored in the middle of a line; start a line with it"
    for found in filter(None, map(_KEY.match, lines[1:])):
        word = found[1].lower()
        if word not in (*KEYS, *_REAL_WORDS) and (
            key := next((k for k in KEYS if _is_like(word, k)), None)
        ):
            yield f"`{found[1]}:` is no trailer, so it is ignored; did you mean `{key.title()}:`?"


def superseded_ids(message: str) -> list[str]:
    return [key for record in parse_trailers(message) for key in record.get("supersedes", ())]


def _is_like(word: str, key: str) -> bool:
    is_near = sorted(word) == sorted(key) or SequenceMatcher(None, word, key).ratio() >= _LIKENESS
    return word[0] == key[0] and is_near


def _problem(trailer: Trailer, has_statement: bool) -> str | None:
    name = f"`{trailer.key.capitalize()}:`"
    if trailer.key == "supersedes":
        return _supersedes_problem(trailer, has_statement)
    if trailer.key == "tags":
        too_many = has_statement and len(tags_in(trailer)) > MAX_LIST
        return f"{name} lists over {MAX_LIST} tags; keep the few that matter" if too_many else None
    if len(trailer.value) > MAX_CONTENT:
        return f"{name} is over {MAX_CONTENT:,} characters long; shorten it"
    if not trailer.value and not trailer.is_heading:
        return f"{name} has no statement; write it after the colon, or remove the line"
    return None


def _supersedes_problem(trailer: Trailer, has_statement: bool) -> str | None:
    ids = ids_in(trailer)
    if has_statement and not ids:
        return (
            f"`Supersedes:` takes record ids, not {one_line(trailer.value, 40)!r}; "
            "find the id with `git memo recall`"
        )
    # Without a statement it is usually about a pull request or a commit, and none of our business.
    if not has_statement and any(not _COMMIT.fullmatch(each) for each in ids):
        return "`Supersedes:` has no statement; add the `Decision:` line that replaces that record"
    return None
