"""Adding records, and the steps that every change to one shares."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count
from typing import Any

from tekmemo_git.model.errors import MemoError, NotFoundError
from tekmemo_git.model.inputs import RecordInput, validate
from tekmemo_git.model.rows import (
    CAPTURED,
    LIVE_STATUSES,
    MAX_LIST,
    TIERS,
    Row,
    content_id,
    headline,
    statement,
    union,
)
from tekmemo_git.records.change import Change
from tekmemo_git.records.tier import EXPLICIT, classify
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.store.draft import Draft
from tekmemo_git.store.tables import NODES, NOTES

_PROVENANCE = ("tags", "sourceRefs", "paths", "supersedes")


def remember(workspace: Workspace, data: Mapping[str, Any], actor_type: str = "user") -> Row:
    """A deliberate write. Gives `{id, created, tier, tierReason}`."""
    given = validate(RecordInput, data)
    with workspace.change("remember", actor_type) as change:
        given["supersedes"] = [change.index.resolve(old)["id"] for old in given["supersedes"]]
        given |= anchor(change, given)
        key, stored = _claim_id(change, given)
        if key in given["supersedes"]:
            raise MemoError(f"{key} already says this, and a record cannot supersede itself")
        record = _restate(change, stored, given) if stored else create(change, key, given)
        supersede(change, record)
    return {"id": key, "created": not stored, **{k: record[k] for k in ("tier", "tierReason")}}


def capture(
    change: Change, data: Mapping[str, Any], pending: bool = False
) -> tuple[Row | None, bool]:
    """An automatic write, by a hook, the bot or a backfill. Gives the record and if it is new.

    It never undoes what a person did: a forgotten statement gives None, and a record that was
    edited, rejected or superseded is returned as it is. A pending capture leaves the shared ref
    alone. A MemoError, such as a secret, leaves the change as it was.
    """
    given = validate(RecordInput, data)
    given["supersedes"] = [_resolve_if_known(change, old) for old in given["supersedes"]]
    key = automatic_id(change, given)
    stored = change.record(key)
    if stored is None and change.next_generation(key) > 1:
        return None, False
    if stored is None:
        record = create(change, key, given, change.pending if pending else change.shared)
    elif not is_restatement(stored, given) or (pending and change.draft_of(key) is change.shared):
        return stored, False
    else:
        record = save(change, stored, with_provenance(stored, given), share=not pending)
    supersede(change, record)
    return record, stored is None


def automatic_id(change: Change, given: Row) -> str:
    return given.get("id") or _said_by(change, given) or _content_id(given)


def create(change: Change, key: str, given: Row, draft: Draft | None = None) -> Row:
    record = new_record(change, key, given)
    change.put(NOTES, record, draft)
    log(change, "memory.created", record, draft)
    return record


def new_record(change: Change, key: str, given: Row) -> Row:
    if change.shared.get(NODES, key):
        raise MemoError(f"{key} is the key of a node; give the record another id")
    defaults = {"kind": "note", "status": "active", "createdAt": change.now}
    stamps = {
        "author": given.get("author") or change.author,
        "generation": change.next_generation(key),
    }
    return {"id": key, **defaults, **given, **tier_of(change, given), **stamps}


def save(change: Change, old: Row, new: Row, share: bool = False) -> Row:
    """Store a changed record where it lives, or with `share` move a pending one to the team."""
    draft = change.draft_of(old["id"])
    if share and draft is change.pending:
        change.put(NOTES, new)
        change.drop_pending(new["id"])
        log(change, "memory.created", new)
    elif new != old:
        fields = [name for name in {**old, **new} if old.get(name) != new.get(name)]
        new = {**new, "updatedAt": change.now}
        change.put(NOTES, new, draft)
        ended = "status" in fields and new["status"] not in LIVE_STATUSES
        log(change, f"memory.{new['status'] if ended else 'updated'}", new, draft, fields=fields)
    return new


def supersede(change: Change, successor: Row) -> None:
    """Retire what a record replaces, once that record is active and the team can see it."""
    in_force = successor["status"] in ("active", "superseded")
    if not in_force or change.draft_of(successor["id"]) is change.pending:
        return
    for key in successor["supersedes"]:
        old = change.record(key)
        if old and old["status"] in LIVE_STATUSES and key != successor["id"]:
            save(change, old, {**old, "status": "superseded"})


def anchor(change: Change, record: Row) -> Row:
    """The commit at which a person wrote about these paths, against which staleness is judged."""
    head = change.repo.commit_id("HEAD") if record["paths"] else None
    return {"anchor": head} if head else {}


def confirmed(record: Row) -> Row:
    """Once a person has said or edited it, no rewrite of a commit takes the record back."""
    metadata = {name: value for name, value in record["metadata"].items() if name != CAPTURED}
    return {**record, "metadata": metadata}


def tier_of(change: Change, given: Row) -> Row:
    if "tier" in given:
        return {"tier": given["tier"], "tierReason": given.get("tierReason", EXPLICIT)}
    match change.plugins.first("memo_classify", record=dict(given)):
        case (str(tier), str(reason)) if tier in TIERS and reason:
            pass
        case _:
            tier, reason = classify(given)
    return {"tier": tier, "tierReason": reason}


def is_restatement(stored: Row, given: Row) -> bool:
    same_kind = stored["kind"] == given.get("kind", "note")
    same_words = statement(stored["content"]) == statement(given["content"])
    return same_kind and same_words and stored["status"] in LIVE_STATUSES


def with_provenance(stored: Row, given: Row) -> Row:
    """`stored`, with what `given` adds. Nothing that it has is replaced."""
    lists = {
        name: union(stored[name], given[name])[: max(MAX_LIST, len(stored[name]))]
        for name in _PROVENANCE
    }
    missing: Row = {name: given[name] for name in ("title", "source", "anchor") if name in given}
    return {**missing, **stored, **lists}


def log(change: Change, type: str, record: Row, draft: Draft | None = None, **more: Any) -> None:
    change.log(type, headline(record), {"id": record["id"], "kind": record["kind"], **more}, draft)


def _restate(change: Change, stored: Row, given: Row) -> Row:
    """Saying it again on purpose makes it the team's, and in force."""
    record = with_provenance(stored, given)
    record["metadata"] = {**given["metadata"], **stored["metadata"]}
    record["status"] = given.get("status", "active")
    if "tier" in given or "confidence" in given:
        record |= {"confidence": given["confidence"]} if "confidence" in given else {}
        if "tier" in given or stored["tierReason"] != EXPLICIT:
            record |= tier_of(change, given)
    return save(change, stored, confirmed(record), share=True)


def _claim_id(change: Change, given: Row) -> tuple[str, Row | None]:
    """The id for a deliberate write, and the record that already says it, if one does."""
    if key := given.get("id") or _said_by(change, given):
        stored = change.record(key)
        if stored and not is_restatement(stored, given):
            raise MemoError(f"the id {key} is taken; change that record with `git memo edit`")
        return key, stored
    keys = (_content_id(given, counter) for counter in count())
    holders = ((key, change.record(key)) for key in keys)
    return next(
        (key, stored) for key, stored in holders if not stored or is_restatement(stored, given)
    )


def _said_by(change: Change, given: Row) -> str | None:
    """A live record that says this under another id, having been edited or named by its writer."""
    for found in change.index.with_facet("statement", _content_id(given)):
        stored = change.record(found["id"])
        if stored and is_restatement(stored, given):
            return str(stored["id"])
    return None


def _content_id(given: Row, counter: int = 0) -> str:
    return content_id(given.get("kind", "note"), given["content"], counter)


def _resolve_if_known(change: Change, typed: str) -> str:
    try:
        return str(change.index.resolve(typed)["id"])
    except NotFoundError:
        return typed
