"""Storing a record. Every write comes through here, and so through the lifecycle."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any, TypedDict, Unpack, cast

from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.labels import headline
from tekmemo_git.model.rows import LIVE_STATUSES, TIERS, NewRecord, RecordRow, changed_fields
from tekmemo_git.records import lifecycle
from tekmemo_git.records.change import Change
from tekmemo_git.records.lifecycle import REPLACING, News
from tekmemo_git.records.tier import EXPLICIT, classify
from tekmemo_git.store.draft import Draft
from tekmemo_git.store.tables import NODES


def save(change: Change, old: RecordRow | None, new: RecordRow, **news: Unpack[News]) -> RecordRow:
    """Store `new` in the status and place that `news` gives it, then see to what it replaces.

    `new` has the status that `old` had. A MemoError, as for a secret, leaves the change as it was.
    """
    key = new["id"]
    was_shared = old is not None and change.draft_of(key) is change.shared
    news["is_shared"] = was_shared or news.get("is_shared", old is None)
    # Until now, successors have had no say over this record.
    is_fresh = old is None or old["status"] in ("rejected", "withdrawn")
    if is_fresh and "is_replaced" not in news and is_replaced(change, key):
        news["is_replaced"] = True
    new, place = lifecycle.after(new, news)
    if place == "nowhere":
        change.drop_pending(key)
        return new
    new = _store(change, old, new, change.shared if place == "shared" else change.pending)
    update_replaced(change, _replaced_by(old, was_shared) ^ _replaced_by(new, place == "shared"))
    return new


def is_replaced(change: Change, key: str) -> bool:
    return lifecycle.is_replaced(key, change.superseding)


def update_replaced(change: Change, keys: Collection[str]) -> None:
    """For when these records have gained or lost a successor."""
    for record in lifecycle.predecessors(sorted(keys), change.record):
        replaced = is_replaced(change, record["id"])
        if replaced != (record["status"] == "superseded"):
            save(change, record, record, is_replaced=replaced)


def new_record(change: Change, key: str, given: NewRecord) -> RecordRow:
    if change.shared.get(NODES, key):
        raise MemoError(f"{key} is the key of a node; give the record another id")
    defaults = {"kind": "note", "status": "active", "createdAt": change.now}
    stamps = {
        "author": given.get("author") or change.author,
        "generation": change.next_generation(key),
    }
    return cast(RecordRow, {"id": key, **defaults, **given, **tier_of(change, given), **stamps})


class Tiered(TypedDict):
    tier: str
    tierReason: str


def tier_of(change: Change, given: Mapping[str, Any]) -> Tiered:
    if "tier" in given:
        return {"tier": given["tier"], "tierReason": given.get("tierReason", EXPLICIT)}
    match change.plugins.first("memo_classify", record=dict(given)):
        case (str(tier), str(reason)) if tier in TIERS and reason:
            pass
        case _:
            tier, reason = classify(given)
    return {"tier": tier, "tierReason": reason}


def _replaced_by(record: RecordRow | None, is_shared: bool) -> set[str]:
    """A private successor retires nothing in the store; a `View` shows its effect."""
    is_in_force = record and is_shared and record["status"] in REPLACING
    return set(record["supersedes"]) if record and is_in_force else set()


def _store(change: Change, old: RecordRow | None, new: RecordRow, draft: Draft) -> RecordRow:
    if old is None or draft is not change.draft_of(new["id"]):
        change.put_record(new, draft)
        if old:
            change.drop_pending(new["id"])
        _log(change, "memory.created", new, draft)
    elif new != old:
        fields = changed_fields(old, new)
        new = {**new, "updatedAt": change.now}
        change.put_record(new, draft)
        has_ended = "status" in fields and new["status"] not in LIVE_STATUSES
        _log(
            change, f"memory.{new['status'] if has_ended else 'updated'}", new, draft, fields=fields
        )
    return new


def _log(change: Change, type: str, record: RecordRow, draft: Draft, **more: list[str]) -> None:
    if type != "memory.created" or record["id"] not in change.logged_elsewhere:
        facts = {"id": record["id"], "kind": record["kind"], **more}
        change.log(type, headline(record), facts, draft)
