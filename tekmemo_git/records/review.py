"""A person's verdict on records that nobody has vouched for yet."""

from __future__ import annotations

from collections.abc import Sequence

from tekmemo_git.index.filters import Filters
from tekmemo_git.model.errors import MemoError, UsageError
from tekmemo_git.model.rows import LIVE_STATUSES, Json, RecordRow
from tekmemo_git.records.change import Change
from tekmemo_git.records.edit import edit_record, stored_record
from tekmemo_git.records.read import list_records
from tekmemo_git.records.workspace import Workspace


def awaiting_review(workspace: Workspace, filters: Filters) -> list[RecordRow]:
    """Inferred and proposed records, newest first."""
    return [
        record
        for record in list_records(workspace, filters)
        if "origin" not in record
        if record["status"] == "proposed" or record["metadata"].get("inferred")
    ]


def review(
    workspace: Workspace, accept: Sequence[str] = (), reject: Sequence[str] = ()
) -> list[RecordRow]:
    """Settle all of these in one commit, or none. Gives the records as they now are."""
    with workspace.change("review") as change:
        accepted, rejected = (_records(change, ids) for ids in (accept, reject))
        if both := accepted.keys() & rejected.keys():
            raise UsageError(f"{min(both)} is to be both accepted and rejected; choose one")
        return [
            *(_accept(change, record, {}) for record in accepted.values()),
            *(edit_record(change, record, {"status": "rejected"}) for record in rejected.values()),
        ]


def accept_as(workspace: Workspace, key: str, content: str) -> RecordRow:
    """Accept a record in the reviewer's own words."""
    with workspace.change("review") as change:
        return _accept(change, stored_record(change, key), {"content": content})


def _records(change: Change, typed_ids: Sequence[str]) -> dict[str, RecordRow]:
    return {record["id"]: record for record in (stored_record(change, each) for each in typed_ids)}


def _accept(change: Change, record: RecordRow, edits: Json) -> RecordRow:
    if record["status"] not in (*LIVE_STATUSES, "rejected"):
        raise MemoError(
            f"{record['id']} is {record['status']}; `git memo edit --status active` brings it back"
        )
    fields: Json = {**edits, "status": "active"}
    if record["metadata"].get("inferred"):
        # The mark is cleared and not removed, so that a backfill knows this commit was read.
        fields |= {"metadata": {**record["metadata"], "inferred": False}, "confidence": None}
    return edit_record(change, record, fields)
