"""The one existing record that is closest to a new one, quickly enough for every `remember`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import combinations

from tekmemo_git.index.filler import FILLER
from tekmemo_git.index.index import Index
from tekmemo_git.index.terms import index_terms
from tekmemo_git.model.rows import LIVE_STATUSES, Row
from tekmemo_git.records.workspace import Workspace, retry_on_damage

_LEAST_OVERLAP = 0.6
# A reversal is as worth mentioning as a repeat.
_IGNORED = FILLER | {"always", "never"}
# These bound the work, whatever the size of the record or of memory.
_TEXT, _WORDS, _COUNTED, _RAREST, _CANDIDATES = 2_000, 24, 200, 4, 30
_NEWEST = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?"


@retry_on_damage
def close_record(workspace: Workspace, record_id: str) -> Row | None:
    """The live record that shares most of this one's words, if any shares most of them."""
    index = workspace.index()
    record = index.resolve(record_id)
    words, known = _words(record), {record["id"], *record["supersedes"]}
    docs = json.dumps(_candidates(index, words))
    overlaps = [
        (_overlap(words, _words(other)), other)
        for other in index.rows(
            "doc IN (SELECT value FROM json_each(?)) AND +type = 'record'", docs
        )
        if other["status"] in LIVE_STATUSES and other["id"] not in known
    ]
    overlap, closest = max(overlaps, key=lambda each: each[0], default=(0, None))
    return closest if overlap >= _LEAST_OVERLAP else None


def _words(record: Row) -> list[str]:
    words = re.findall(r"\w+", index_terms(record["content"][:_TEXT]).lower())
    return [word for word in dict.fromkeys(words) if word not in _IGNORED]


def _overlap(first: list[str], second: list[str]) -> float:
    ours, theirs = ({word.removesuffix("s")[:5] for word in words} for words in (first, second))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def _candidates(index: Index, words: list[str]) -> list[int]:
    docs: set[int] = set()
    for query in _queries(_rarest(index, words[:_WORDS])):
        docs.update(doc for (doc,) in index.db.execute(_NEWEST, (query, _CANDIDATES)))
        if len(docs) >= _CANDIDATES:
            break
    return list(docs)


def _rarest(index: Index, words: list[str]) -> list[str]:
    """The least used of the words that some other record has too, quoted for a query."""
    phrases = [f'"{word}"' for word in words]
    sql = f"SELECT count(*) FROM ({_NEWEST})"
    uses = {each: index.db.execute(sql, (each, _COUNTED)).fetchone()[0] for each in phrases}
    shared = [each for each in phrases if uses[each] > 1]
    return sorted(shared, key=lambda each: (uses[each], -len(each)))[:_RAREST]


def _queries(phrases: list[str]) -> Iterator[str]:
    """From all of the words together down to any one of them."""
    for size in range(len(phrases), 0, -1):
        yield from (" ".join(some) for some in combinations(phrases, size))
