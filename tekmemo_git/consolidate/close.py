"""The one existing record that is closest to a new one, quickly enough for every write."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tekmemo_git.consolidate.rivals import are_rivals
from tekmemo_git.index.filler import FILLER
from tekmemo_git.index.stems import stem
from tekmemo_git.index.terms import index_terms
from tekmemo_git.index.words import sharing_rare_words
from tekmemo_git.model.labels import headline
from tekmemo_git.model.rows import RecordRow
from tekmemo_git.records.workspace import Workspace, retry_on_damage

_LEAST_OVERLAP = 0.6
# A reversal is as worth mentioning as a repeat.
_IGNORED = FILLER | {"always", "never"}
# These bound the work, whatever the size of the record.
_TEXT, _WORDS = 2_000, 24


@retry_on_damage
def close_record(workspace: Workspace, record_id: str) -> RecordRow | None:
    """A live record that this one contradicts, or else that shares most of its words."""
    view = workspace.view()
    record = view.index.resolve(record_id)
    words, known = _words(record), {record["id"], *record["supersedes"]}
    found = view.records(docs=sharing_rare_words(view.index, words[:_WORDS]), with_followed=False)
    ranked = [
        (are_rivals(record, other), _overlap(words, _words(other)), other)
        for other in found
        if other["id"] not in known
    ]
    is_rival, overlap, closest = max(ranked, key=lambda each: each[:2], default=(False, 0, None))
    return closest if is_rival or overlap >= _LEAST_OVERLAP else None


def replacement_hints(workspace: Workspace, record_id: str) -> Iterator[str]:
    """Only a person can tell a changed decision from a second one, so nothing is retired."""
    if close := close_record(workspace, record_id):
        yield f"close to {close['id']}: {headline(close)}"
        yield f"if this replaces it: git memo edit {record_id} --supersedes {close['id']}"


def _words(record: RecordRow) -> list[str]:
    words = re.findall(r"\w+", index_terms(record["content"][:_TEXT]).lower())
    return [word for word in dict.fromkeys(words) if word not in _IGNORED]


def _overlap(first: list[str], second: list[str]) -> float:
    ours, theirs = ({*map(stem, words)} for words in (first, second))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)
