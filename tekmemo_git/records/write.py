"""Remembering something on purpose."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypedDict

from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.inputs import checked_record
from tekmemo_git.model.rows import AGENT, CAPTURED, NewRecord, RecordRow, Status, commits_of
from tekmemo_git.records.change import Change
from tekmemo_git.records.lifecycle import News
from tekmemo_git.records.matching import deliberate_id, with_provenance
from tekmemo_git.records.save import new_record, save, tier_of
from tekmemo_git.records.tier import EXPLICIT
from tekmemo_git.records.workspace import Workspace


class Remembered(TypedDict):
    id: str
    created: bool
    tier: str
    tierReason: str


def remember(
    workspace: Workspace,
    data: Mapping[str, Any],
    actor_type: str = "user",
    for_review: bool = False,
) -> Remembered:
    """`for_review` keeps it a private proposal, and leaves any other record as it is."""
    given = checked_record(data)
    with workspace.change("remember", actor_type) as change:
        given["supersedes"] = [change.index.resolve(old)["id"] for old in given["supersedes"]]
        if (given["paths"] or given["supersedes"]) and (head := change.repo.commit_id("HEAD")):
            given["anchor"] = head
        key, stored = deliberate_id(change, given)
        if key in given["supersedes"]:
            raise MemoError(f"{key} already says this, and a record cannot supersede itself")
        record = _restated(change, stored, given) if stored else new_record(change, key, given)
        if not for_review:
            news = as_said(given.get("status", "active"))
            save(change, stored, record, **news | {"is_shared": True})
        elif stored is None or is_agents_draft(change, stored):
            save(change, stored, record, **as_said("proposed") | {"is_shared": False})
    return Remembered(
        id=key, created=not stored, tier=record["tier"], tierReason=record["tierReason"]
    )


def is_agents_draft(change: Change, record: RecordRow) -> bool:
    """No commit will ever share one of these. A person's acceptance does."""
    is_private = change.draft_of(record["id"]) is change.pending
    return is_private and record.get("source") == AGENT and not commits_of(record)


def as_said(status: Status) -> News:
    """A person's word stands over what commits and successors have done so far."""
    return {"said": status, "commits": None, "is_replaced": None}


def confirmed(record: RecordRow) -> RecordRow:
    """Once a person has said or edited it, no rewrite of a commit takes the record back."""
    metadata = {name: value for name, value in record["metadata"].items() if name != CAPTURED}
    return {**record, "metadata": metadata}


def _restated(change: Change, stored: RecordRow, given: NewRecord) -> RecordRow:
    record = with_provenance(stored, given)
    record["metadata"] = {**given["metadata"], **stored["metadata"]}
    if "confidence" in given:
        record["confidence"] = given["confidence"]
    if "tier" in given or ("confidence" in given and stored["tierReason"] != EXPLICIT):
        record = {**record, **tier_of(change, given)}
    return confirmed(record)
