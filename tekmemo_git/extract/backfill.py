"""Filling memory from the history and the ADRs that a repository already has."""

from __future__ import annotations

import time
from collections.abc import Iterator

from tekmemo_git.extract.adr_folders import read_adrs
from tekmemo_git.extract.history import changed_paths, own_words, read_commits, reverted
from tekmemo_git.extract.journal import Journal
from tekmemo_git.extract.reach import Reach
from tekmemo_git.extract.recording import Candidate, Recorder
from tekmemo_git.extract.statements import extract, is_inferred
from tekmemo_git.rows import LIVE_STATUSES, MAX_LIST, Row, commit_ref, commits_of
from tekmemo_git.terminal import progress
from tekmemo_git.values import Commit
from tekmemo_git.workspace import Workspace

# How much work an interruption can cost, however slow the extractor is.
_BATCH_SECONDS = 5

Found = list[tuple[Commit, list[Row]]]


def backfill(
    workspace: Workspace, revisions: str | None = None, dry_run: bool = False, again: bool = False
) -> Row:
    """Gives the recorder's outcome, and how many `commits` it read and `skipped` as read before.

    Without `revisions` it reads the default branch, and its ADRs too.
    """
    reach, journal = Reach(workspace.repo), Journal(workspace.repo)
    wanted = [revisions] if revisions else reach.default_tips()
    history = read_commits(workspace.repo, wanted) if wanted else []
    known = set() if again else journal.commits()
    unread = [commit for commit in reversed(history) if commit.id not in known]
    recorder, undone = Recorder(workspace, "backfill", dry_run), reverted(history)
    if wanted and not revisions:
        recorder.mirror(read_adrs(workspace, wanted[0]))
    for batch in _batches(workspace, unread, undone):
        recorder.write(list(_candidates(workspace, reach, batch)))
        if not dry_run:
            journal.add(commit.id for commit, _ in batch if reach.is_merged(commit.id))
    recorder.withdraw(_inferred_only_from(workspace, undone))
    return {**recorder.outcome(), "commits": len(unread), "skipped": len(history) - len(unread)}


def _batches(workspace: Workspace, commits: list[Commit], undone: set[str]) -> Iterator[Found]:
    settings, judged = workspace.repo.memo_settings, _already_judged(workspace)
    batch: Found = []
    started = time.monotonic()
    for commit in progress(commits, "Reading history"):
        text = "" if commit.id in undone else own_words(commit)
        found = extract(text, workspace.plugins, settings, author=commit.author)
        batch.append((commit, [r for r in found if not (is_inferred(r) and commit.id in judged)]))
        if time.monotonic() - started > _BATCH_SECONDS:
            yield batch
            batch, started = [], time.monotonic()
    yield batch


def _already_judged(workspace: Workspace) -> set[str]:
    """Commits that gave an inferred record. Another extractor would repeat it in other words."""
    shared = workspace.index().rows(
        "type = 'record' AND NOT pending AND instr(row, '\"inferred\":')"
    )
    return {key for record in shared for key in commits_of(record)}


def _candidates(workspace: Workspace, reach: Reach, batch: Found) -> Iterator[Candidate]:
    paths = changed_paths(workspace.repo, [commit.id for commit, records in batch if records])
    for commit, records in batch:
        for record in records:
            origin = {
                "source": "commit",
                "sourceRefs": [commit_ref(commit.id)],
                "paths": paths[commit.id][:MAX_LIST],
                "author": commit.author,
                "createdAt": commit.date,
                "status": "active" if reach.is_merged(commit.id) else "proposed",
            }
            yield Candidate(
                record | origin, f"commit {commit.id[:10]}", reach.is_private(commit.id)
            )


def _inferred_only_from(workspace: Workspace, commit_ids: set[str]) -> list[str]:
    return [
        record["id"]
        for record in workspace.index().with_facet("commit", *commit_ids)
        if is_inferred(record)
        and record["status"] in LIVE_STATUSES
        and commit_ids.issuperset(commits_of(record))
    ]
