"""Filling memory from the history and the ADRs that a repository already has."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator

from tekmemo_git.evidence.messages import own_words
from tekmemo_git.git.branches import Standing, default_branch_tips, published_tips, standings
from tekmemo_git.git.history import commits_by_id
from tekmemo_git.ingestion import history
from tekmemo_git.ingestion.adr_folders import count_unpublished, read_adrs, renamed_adrs
from tekmemo_git.ingestion.journal import Journal
from tekmemo_git.ingestion.prose.extract import is_inferred
from tekmemo_git.ingestion.recording import Candidate, Recorder
from tekmemo_git.ingestion.settle import record_input
from tekmemo_git.model.rows import LIVE_STATUSES, Row, commits_of
from tekmemo_git.model.values import Commit
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.system.terminal import progress

# How much work an interruption can cost, however slow the extractor is.
_BATCH_SECONDS = 5
# Few commits hold a decision, so weak guesses over a whole history would be mostly junk.
_MIN_CONFIDENCE = 0.55

Reading = tuple[Commit, list[Row]]  # A commit, and the record inputs in it.


def backfill(
    workspace: Workspace,
    revisions: str | None = None,
    dry_run: bool = False,
    again: bool = False,
) -> Row:
    """Gives the recorder's outcome, and how many `commits` it read and `skipped` as read before.

    Without `revisions` it reads the default branch, and its published ADRs too.
    """
    repo, journal = workspace.repo, Journal(workspace.repo)
    wanted = [revisions] if revisions else history.default_tips(repo)
    known = set() if again else journal.commits()
    every = history.commits_in(repo, wanted)
    unread = [each for each in every if each not in known]
    reach = standings(repo, unread, default_branch_tips(repo), published_tips(repo))
    recorder, undone = Recorder(workspace, "backfill", dry_run), history.reverted(repo)
    held_back = 0 if revisions else _mirror_adrs(workspace, recorder, wanted)
    for batch in _batches(_readings(workspace, recorder, unread, undone)):
        recorder.write(list(_candidates(batch, reach, recorder)))
        if not dry_run:
            # The others are read again, when their records may be shared or come into force.
            journal.add([commit.id for commit, _ in batch if all(reach[commit.id])])
    recorder.withdraw(_inferred_only_from(workspace, undone))
    counts = {"commits": len(unread), "skipped": len(every) - len(unread)}
    return {**recorder.outcome(), **counts, "unpushedAdrs": held_back}


def _mirror_adrs(workspace: Workspace, recorder: Recorder, tips: list[str]) -> int:
    """Record the published ADRs, and count those that only this clone has."""
    if published := history.published_default_tip(workspace.repo):
        recorder.mirror(read_adrs(workspace, published))
        # Without its file's digest, a record comes back if the file gets its old name again.
        recorder.withdraw(renamed_adrs(workspace, published), metadata={})
    return count_unpublished(workspace.repo, tips, published)


def _readings(
    workspace: Workspace, recorder: Recorder, commit_ids: list[str], undone: set[str]
) -> Iterator[Reading]:
    judged = _already_judged(workspace)
    commits = commits_by_id(workspace.repo, commit_ids)
    for commit in progress(commits, "Reading history", len(commit_ids)):
        text = "" if commit.id in undone else own_words(commit.message)
        found = recorder.statements(text, _name(commit), commit.author)
        may_infer = commit.id not in judged
        yield commit, [r for r in found if not is_inferred(r) or (may_infer and _is_likely(r))]


def _is_likely(inferred: Row) -> bool:
    return bool(inferred["confidence"] >= _MIN_CONFIDENCE)


def _already_judged(workspace: Workspace) -> set[str]:
    """Commits that gave an inferred record. Another extractor would repeat it in other words."""
    settled = "type = 'record' AND NOT pending AND status != 'proposed'"
    records = workspace.index().rows(f"{settled} AND json_type(row, '$.metadata.inferred') NOTNULL")
    return {key for record in records for key in commits_of(record)}


def _batches(readings: Iterable[Reading]) -> Iterator[list[Reading]]:
    batch, started = [], time.monotonic()
    for reading in readings:
        batch.append(reading)
        if time.monotonic() - started > _BATCH_SECONDS:
            yield batch
            batch, started = [], time.monotonic()
    yield batch


def _candidates(
    batch: list[Reading], reach: dict[str, Standing], recorder: Recorder
) -> Iterator[Candidate]:
    for commit, inputs in batch:
        merged, published = reach[commit.id]
        for data in inputs:
            with recorder.noting_refusal(where := _name(commit)):
                yield Candidate(record_input(commit, data, merged), where, not published)


def _name(commit: Commit) -> str:
    return f"commit {commit.id[:10]}"


def _inferred_only_from(workspace: Workspace, commit_ids: set[str]) -> list[str]:
    return [
        record["id"]
        for record in workspace.index().with_facet("commit", *commit_ids)
        if is_inferred(record)
        and record["status"] in LIVE_STATUSES
        and commit_ids.issuperset(commits_of(record))
    ]
