"""Imported records. What this memory already says about one always stands."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.inputs import Key, Line, RecordInput, SourceRef, Tag, Time, validate
from tekmemo_git.model.rows import Row, compact_json, digest, statement
from tekmemo_git.model.values import ImportItem
from tekmemo_git.records import write
from tekmemo_git.records.change import Change
from tekmemo_git.store.notes_format import is_extra_field
from tekmemo_git.store.tables import NOTES
from tekmemo_git.system.terminal import counted

# Added by `--json` output, which should import again as it stands.
_NOT_STORED = ("score", "via", "edge", "match", "stale", "pending", "supersededBy")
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
    def __init__(self, change: Change, items: list[ImportItem]) -> None:
        self._change = change
        self._in_ledger = {_subject(item.value) for item in items if item.type == "event"}
        self._first_seen: dict[str, tuple[str, str]] = {}
        self._successors: list[str] = []
        self._differing: list[str] = []

    def write(self, item: ImportItem) -> str:
        given = _validated(item.value)
        if item.update:
            source = {name: each for name, each in given.items() if name not in _KEPT_ON_UPDATE}
            given["metadata"][_SOURCE_DIGEST] = digest(compact_json(source))[:12]
        key = write.automatic_id(self._change, given)
        where, said = self._first_seen.get(key, (item.where, statement(given["content"])))
        if said != statement(given["content"]):
            raise MemoError(f"its id is already used, for other text, at {where}")
        outcome = self._write(key, given, item.update)
        self._first_seen[key] = where, said
        if given["supersedes"] and outcome in ("created", "updated"):
            self._successors.append(key)
        return outcome

    def settle_supersession(self) -> None:
        """Done last, since a record may supersede one further down the file."""
        for record in filter(None, map(self._change.record, self._successors)):
            write.supersede(self._change, record)

    def notices(self) -> list[str]:
        if not self._differing:
            return []
        number, example = counted(len(self._differing), "record"), self._differing[0]
        return [f"kept this memory's own text for {number} that differ, such as {example}"]

    def _write(self, key: str, given: Row, update: bool) -> str:
        change = self._change
        stored = change.record(key)
        if stored is None:
            return "forgotten" if change.next_generation(key) > 1 else self._create(key, given)
        if update:
            wanted = self._updated(stored, given)
        elif write.is_restatement(stored, given):
            wanted = write.with_provenance(stored, given)
        else:
            wanted = stored
            self._differing += [key] * (statement(stored["content"]) != statement(given["content"]))
        return "unchanged" if write.save(change, stored, wanted) == stored else "updated"

    def _create(self, key: str, given: Row) -> str:
        record = write.new_record(self._change, key, given)
        record["generation"] = given.get("generation", 1)
        if "author" not in given:
            del record["author"]  # Whoever imports a record did not write it.
        self._change.put(NOTES, record)
        if key not in self._in_ledger:
            write.log(self._change, "memory.created", record)
        return "created"

    def _updated(self, stored: Row, given: Row) -> Row:
        """The source's version, unless it is as it was: then a person's changes here stand."""
        if given["metadata"][_SOURCE_DIGEST] == stored["metadata"].get(_SOURCE_DIGEST):
            return stored
        fresh = write.new_record(self._change, stored["id"], given)
        del fresh["author"]
        return fresh | {name: stored[name] for name in _KEPT_ON_UPDATE if name in stored}


def _validated(value: Any) -> Row:
    if not isinstance(value, dict):
        return validate(StoredRecordInput, value)
    model = MergedRecordInput if "generation" in value else StoredRecordInput
    return validate(model, {name: each for name, each in value.items() if name not in _NOT_STORED})


def _subject(event: Any) -> str | None:
    match event:
        case {"metadata": {"id": str(key)}}:
            return key
    return None
