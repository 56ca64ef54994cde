"""Reasons to doubt that a piece of evidence still holds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from tekmemo_git.evidence import queries
from tekmemo_git.evidence.index import Entry, EvidenceIndex
from tekmemo_git.evidence.messages import revert_marks
from tekmemo_git.evidence.passages import Passage
from tekmemo_git.evidence.places import committed_paths
from tekmemo_git.git.repo import Repo
from tekmemo_git.model.rows import LIVE_STATUSES, RecordRow, is_inferred
from tekmemo_git.records.view import View
from tekmemo_git.search.ask.records import Match, record_text
from tekmemo_git.search.copies import says_the_same
from tekmemo_git.search.scores import Scored, best_first

_PENALTY = 2.0
# So many of a deleted file's lines may well be found in some other file.
_BY_CHANCE = 0.34


def with_doubts(
    memory: View, found: Iterable[Scored], reverts: Mapping[str, str], matches: Sequence[Match]
) -> list[Scored]:
    """What was reverted or superseded is marked so, and falls behind."""
    marked = []
    for score, passage in found:
        doubts = () if passage.id else tuple(_doubts(memory, passage, reverts, matches))
        marks = tuple(dict.fromkeys((*passage.marks, *doubts)))
        marked.append(Scored(score - _PENALTY * bool(doubts), passage._replace(marks=marks)))
    return best_first(marked)


def is_code_gone(index: EvidenceIndex, repo: Repo, commit: Entry) -> bool:
    living = queries.living_share(index, commit)
    if living is None or living > _BY_CHANCE:
        return False
    # The index cannot vouch for a file that it skips, such as a licence, or has yet to read.
    left = committed_paths(repo, commit.paths)
    return not left or (living == 0 and all(queries.has_lines(index, path) for path in left))


def _doubts(
    memory: View, passage: Passage, reverts: Mapping[str, str], matches: Sequence[Match]
) -> Iterator[str]:
    yield from revert_marks(reverts, passage.commit)
    stated = memory.citing(passage.commit) if passage.commit else []
    stated += [old for new, old in matches if old and _states(passage, old, new)]
    for record in stated:
        if record["status"] == "superseded":
            successors = " and ".join(each["id"] for each in memory.in_force(record))
            yield f"superseded by {successors}" if successors else "superseded"
        # Rejecting a guess says that the guess was wrong, and nothing about its commit.
        elif record["status"] not in LIVE_STATUSES and not is_inferred(record):
            yield f"{record['status']} as {record['id']}"


def _states(passage: Passage, old: RecordRow, new: RecordRow) -> bool:
    old_text, new_text = record_text(old), record_text(new)
    return says_the_same(passage.text, old_text) and not says_the_same(passage.text, new_text)
