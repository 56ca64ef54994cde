"""Imported records. What this memory already says about one always stands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, cast

from pydantic import AfterValidator, Field

from tekmemo_git.model.encoding import compact_json, digest, statement
from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.inputs import (
    Key,
    Line,
    RecordInput,
    SourceRef,
    Tag,
    Time,
    checked_record,
)
from tekmemo_git.model.rows import NewRecord, RecordRow
from tekmemo_git.model.values import ImportItem
from tekmemo_git.records.change import Change
from tekmemo_git.records.lifecycle import News
from tekmemo_git.records.matching import automatic_id, is_restatement, with_provenance
from tekmemo_git.records.save import is_replaced, new_record, save
from tekmemo_git.store.notes_format import is_extra_field
from tekmemo_git.system.terminal import counted

# Added by `--json` output, which should import again as it stands.
_NOT_STORED = (
    "score",
    "via",
    "edge",
    "match",
    "stale",
    "pending",
    "supersededBy",
    "later",
    "movedFrom",
    "newer",
)
_SOURCE_DIGEST = "sourceDigest"
_KEPT_ON_UPDATE = ("createdAt", "author", "generation", "updatedAt")


def _header_lines(extra: dict[str, str]) -> dict[str, str]:
    if not all(is_extra_field(*field) for field in extra.items()):
        raise ValueError("must map plain field names to single lines")
    return extra


class StoredRecordInput(RecordInput):
    """A record that may have been stored before, with what that store added."""

    updated_at: Time | None = None
    anchor: Key | None = None
    tier_reason: Line | None = None
    generation: Annotated[int, Field(ge=1, lt=2**31)] | None = None
    extra: Annotated[dict[str, str], AfterValidator(_header_lines)] | None = None


class MergedRecordInput(StoredRecordInput):
    """Merging two clones' lists can take a stored record past the limits on a new one."""

    tags: list[Tag] = []
    source_refs: list[SourceRef] = []
    paths: list[Line] = []
    supersedes: list[Key] = []


class RecordImport:
    def __init__(self, change: Change, items: Sequence[ImportItem] = ()) -> None:
        self._change = change
        events = (item.value for item in items if item.type == "event")
        change.logged_elsewhere.update(filter(None, map(_subject, events)))
        self._first_seen: dict[str, tuple[str, str]] = {}
        self._differing: list[str] = []

    def write(self, item: ImportItem) -> str:
        return self.follow(item, [], None, {})[1]

    def follow(
        self, item: ImportItem, paths: list[str], anchor: str | None, news: News
    ) -> tuple[str, str]:
        """For a file in history, of which more is known than it says. Gives the id and outcome."""
        given = _validated(item.value)
        if item.update:
            source = {name: each for name, each in given.items() if name not in _KEPT_ON_UPDATE}
            given["metadata"][_SOURCE_DIGEST] = digest(compact_json(source))[:12]
        given["paths"] += paths
        given |= {"anchor": anchor} if anchor else {}
        key = automatic_id(self._change, given)
        where, said = self._first_seen.get(key, (item.where, statement(given["content"])))
        if said != statement(given["content"]):
            raise MemoError(f"its id is already used, for other text, at {where}")
        outcome = self._write(key, given, item.update, news)
        self._first_seen[key] = where, said
        return key, outcome

    def notices(self) -> list[str]:
        if not self._differing:
            return []
        number, example = counted(len(self._differing), "record"), self._differing[0]
        return [f"kept this memory's own text for {number} that differ, such as {example}"]

    def _write(self, key: str, given: NewRecord, update: bool, news: News) -> str:
        change = self._change
        stored = change.record(key)
        if stored is None and change.next_generation(key) > 1:
            return "forgotten"
        if stored is None:
            save(change, None, self._new(key, given), **news)
            return "created"
        wanted, is_private = stored, change.draft_of(key) is change.pending
        # While its source is as it was, a person's changes here stand.
        is_changed = given["metadata"].get(_SOURCE_DIGEST) != stored["metadata"].get(_SOURCE_DIGEST)
        if update and (is_changed or is_private):
            kept = {name: value for name, value in stored.items() if name in _KEPT_ON_UPDATE}
            wanted = cast(RecordRow, {**self._new(key, given), **kept})
            news = news | {"is_replaced": True} if is_replaced(change, key) else news
        elif not update and is_restatement(stored, given):
            wanted = with_provenance(stored, given)
        elif not update and statement(stored["content"]) != statement(given["content"]):
            self._differing.append(key)
        if update and "anchor" in given and "author" in given:
            # History knows best, and an earlier release named whoever had moved the file.
            wanted = wanted | {"author": given["author"], "createdAt": given["createdAt"]}
        return "unchanged" if save(change, stored, wanted, **news) == stored else "updated"

    def _new(self, key: str, given: NewRecord) -> RecordRow:
        record = new_record(self._change, key, given)
        record["generation"] = given.get("generation", 1)
        if "author" not in given:
            del record["author"]  # Whoever imports a record did not write it.
        return record


def _validated(value: Any) -> NewRecord:
    if not isinstance(value, dict):
        return checked_record(value, StoredRecordInput)
    model = MergedRecordInput if "generation" in value else StoredRecordInput
    return checked_record(
        {name: each for name, each in value.items() if name not in _NOT_STORED}, model
    )


def _subject(event: Any) -> str | None:
    match event:
        case {"metadata": {"id": str(key)}}:
            return key
    return None
