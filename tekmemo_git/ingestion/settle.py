"""The writes that follow from a survey of history."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tekmemo_git.git.branches import Standing
from tekmemo_git.ingestion.survey import Survey
from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.inputs import RecordInput, validate
from tekmemo_git.model.rows import (
    CAPTURED,
    LIVE_STATUSES,
    MAX_LIST,
    Row,
    commit_ref,
    commits_of,
    union,
)
from tekmemo_git.model.values import Commit
from tekmemo_git.records.change import Change
from tekmemo_git.records.write import automatic_id, capture, save, supersede
from tekmemo_git.store.tables import FORGOTTEN, NOTES
from tekmemo_git.system.terminal import notice


class Settlement:
    """`take` each live commit that carries statements, then `finish`."""

    def __init__(self, change: Change, survey: Survey) -> None:
        self._change, self._survey = change, survey
        self._carried: dict[str, dict[str, Row]] = {}  # By record, then by commit: what it says.
        self._created: list[Row] = []

    def take(
        self, commit: Commit, inputs: Iterable[Mapping[str, Any]], standing: Standing, moved: bool
    ) -> None:
        """Only a commit that is new, or has `moved` on, writes: a teammate's withdrawal stands."""
        for data in inputs:
            try:
                given = record_input(commit, data, standing.merged)
                key = automatic_id(self._change, given)
                self._carried.setdefault(key, {})[commit.id] = given
                if moved:
                    self._settle(key, given, standing)
            except MemoError as error:
                if moved:
                    notice(f"a statement in commit {commit.id[:10]} is not recorded: {error}")

    def finish(self) -> list[Row]:
        """Deal with the records whose commits went away. Gives those that are new."""
        left = self._survey.gone | self._survey.unmerged
        for found in self._change.index.with_facet("commit", *left):
            if record := self._change.record(found["id"]):
                self._follow(record)
        return self._created

    def _settle(self, key: str, given: Row, standing: Standing) -> None:
        change = self._change
        record, created = capture(change, given, pending=not standing.published)
        if record is None:
            if standing.published:
                _share_tombstone(change, key)
            return
        self._created += [record] if created else []
        _drop_shadowed_copy(change, key)
        new = dict(record)
        if record["status"] == "withdrawn" and _is_automatic(record):
            new |= {"status": given["status"], "sourceRefs": _tied_to(record, commits_of(given))}
        elif record["status"] == "proposed":
            new["status"] = given["status"]
        if standing.published or change.draft_of(key) is change.pending:
            new["sourceRefs"] = _tied_to(new, union(commits_of(new), commits_of(given)))
        supersede(change, save(change, record, new, share=standing.published))

    def _follow(self, record: Row) -> None:
        change, carriers = self._change, self._carried.get(record["id"], {})
        live = [each for each in commits_of(record) if each not in self._survey.gone] or list(
            carriers
        )
        is_pending = change.draft_of(record["id"]) is change.pending
        if live:
            self._retie(record, live, list(carriers.values()) if is_pending else [])
        elif _is_automatic(record) and is_pending:
            change.drop_pending(record["id"])
        elif _is_automatic(record) and self._survey.dropped.intersection(commits_of(record)):
            step_down(change, record, "withdrawn")

    def _retie(self, record: Row, commits: list[str], said: list[Row]) -> None:
        """`said` is all that a pending record's commits now say, which replaces what they did."""
        new = {**record, "sourceRefs": _tied_to(record, commits)}
        if said and _is_automatic(record):
            for name in ("tags", "paths", "supersedes"):
                new[name] = union([], [item for each in said for item in each[name]])[:MAX_LIST]
        saved = save(self._change, record, new)
        was_merged = self._survey.unmerged.intersection(commits_of(record))
        if was_merged and _is_automatic(record):
            standings = self._survey.standings(commits).values()
            if not any(each.merged for each in standings):
                step_down(self._change, saved, "proposed")


def record_input(commit: Commit, data: Mapping[str, Any], merged: bool) -> Row:
    """What a capture hook gave, tied to its commit."""
    defaults = {"paths": tied_paths(commit.paths), "author": commit.author}
    given = {"createdAt": commit.date, **validate(RecordInput, {**defaults, **data})}
    given["sourceRefs"] = union(given["sourceRefs"], [commit_ref(commit.id)])
    given["metadata"] |= {CAPTURED: True}
    given["status"] = given.get("status", "active") if merged else "proposed"
    return given


def tied_paths(paths: Sequence[str]) -> list[str]:
    """The paths themselves or, when they are more than a record holds, the folders above them."""
    tied = list(paths)
    while len(tied) > MAX_LIST and (depth := max(path.count("/") for path in tied)):
        lifted = (posixpath.dirname(path) if path.count("/") == depth else path for path in tied)
        tied = list(dict.fromkeys(lifted))
    return [path for path in tied if path.strip()][:MAX_LIST]


def _is_automatic(record: Row) -> bool:
    """False once a person has remembered or edited it: then it is theirs, whatever history does."""
    return bool(record["metadata"].get(CAPTURED)) and not record["metadata"].get("inferred")


def _tied_to(record: Row, commits: list[str]) -> list[Row]:
    kept = [
        ref
        for ref in record["sourceRefs"]
        if ref["sourceType"] != "commit" or ref.get("sourceId") in (None, *commits)
    ]
    added = [commit_ref(each) for each in commits if each not in commits_of(record)]
    return (kept + added)[:MAX_LIST]


def step_down(change: Change, record: Row, status: str) -> None:
    """Take a record out of force, and give back their place to those that only it replaced."""
    if record["status"] not in LIVE_STATUSES:
        return
    save(change, record, {**record, "status": status})
    for key in record["supersedes"] if record["status"] == "active" else ():
        old = change.record(key)
        rivals = {*(each["id"] for each in change.index.with_facet("supersedes", key))}
        rivals |= {event["metadata"]["id"] for event in change.events}
        if (
            old
            and old["status"] == "superseded"
            and not any(_replaces(change, each, key) for each in rivals)
        ):
            save(change, old, {**old, "status": "active"})


def _replaces(change: Change, successor: str, key: str) -> bool:
    record = change.shared.get(NOTES, successor)
    return bool(
        record and key in record["supersedes"] and record["status"] in ("active", "superseded")
    )


def _drop_shadowed_copy(change: Change, key: str) -> None:
    """Someone else has shared a statement that was pending here."""
    copy = change.pending.get(NOTES, key)
    if copy and _is_automatic(copy) and change.shared.get(NOTES, key):
        change.drop_pending(key)


def _share_tombstone(change: Change, key: str) -> None:
    """The team is about to see the statement, and their hooks must not record it either."""
    tombstone = change.pending.get(FORGOTTEN, key)
    if tombstone and not change.shared.is_forgotten(key, tombstone["generation"]):
        change.shared.put(FORGOTTEN, tombstone)
