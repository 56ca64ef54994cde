"""Changing and forgetting what is stored."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, cast

from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.inputs import Content, Model, RecordInput, validate
from tekmemo_git.model.rows import AGENT, Json, RecordRow
from tekmemo_git.records.change import Change
from tekmemo_git.records.lifecycle import News
from tekmemo_git.records.save import save, tier_of
from tekmemo_git.records.tier import EXPLICIT
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.records.write import as_said, confirmed, is_agents_draft
from tekmemo_git.store.tables import EDGES, NOTES

_CLASSIFIED_BY = {"content", "kind", "confidence", "tier"}
_REQUIRED = ("content", "kind", "status", "createdAt")


class _Core(Model):
    core: Content | None = None


def edit(workspace: Workspace, typed_id: str, fields: Mapping[str, Any]) -> RecordRow:
    """Replace the named fields, in their JSON spelling. None clears one. The id stays."""
    with workspace.change("edit") as change:
        return edit_record(change, stored_record(change, typed_id), fields)


def edit_record(change: Change, old: RecordRow, fields: Mapping[str, Any]) -> RecordRow:
    if "id" in fields:
        raise MemoError(
            "a record keeps its id; to replace it, remember a new one that supersedes it"
        )
    required = {name: old.get(name) for name in _REQUIRED if fields.get(name) is None}
    given = validate(RecordInput, {**fields, **required})
    given["supersedes"] = [
        key if key in old["supersedes"] else change.index.resolve(key)["id"]
        for key in given["supersedes"]
    ]
    if old["id"] in given["supersedes"]:
        raise MemoError("a record cannot supersede itself; name the older one")
    new: Json = {name: value for name, value in old.items() if name not in fields}
    new |= {name: given[name] for name in fields if name in given}
    if _CLASSIFIED_BY & set(fields):
        new |= tier_of(change, _as_first_given(old, new, fields))
    if any(new.get(name) != old.get(name) for name in ("content", "title")):
        new["metadata"] = {k: v for k, v in new["metadata"].items() if not _is_model_made(k, v)}
    is_retied = new["paths"] and ("paths" in fields or new["content"] != old["content"])
    if is_retied and (head := change.repo.commit_id("HEAD")):
        new["anchor"] = head
    if new == old:
        return old
    news = as_said(new["status"]) if new["status"] != old["status"] else News()
    if new["status"] == "active" and is_agents_draft(change, old):
        news["is_shared"] = True
    return save(change, old, confirmed(cast(RecordRow, new | {"status": old["status"]})), **news)


def forget(workspace: Workspace, typed_id: str, actor_type: str = "user") -> Json:
    with workspace.change("forget", actor_type) as change:
        return forget_record(change, stored_record(change, typed_id))


def retract(workspace: Workspace, typed_id: str) -> Json:
    """An agent whose writes are reviewed may take back only its own proposals."""
    with workspace.change("forget", AGENT) as change:
        record = stored_record(change, typed_id)
        if not (is_agents_draft(change, record) and record["status"] == "proposed"):
            raise MemoError(
                f"only a person can forget {record['id']}; ask the user to run `git memo forget`, "
                "or `remember` what is true with `supersedes`"
            )
        change.drop_pending(record["id"])
    return {"id": record["id"], "forgotten": True, "edges": 0}


def forget_record(change: Change, record: RecordRow) -> Json:
    """Remove a record, and the edges that end at it. What it replaced is no truer for that."""
    key, draft = record["id"], change.draft_of(record["id"])
    edges = change.index.edges_at(key)
    change.drop_pending(key)
    change.add_tombstone(NOTES, record, draft)
    for edge in edges:
        change.add_tombstone(EDGES, edge)
    change.log("memory.forgotten", f"forgot a {record['kind']}", {"id": key}, draft)
    return {"id": key, "forgotten": True, "edges": len(edges)}


def set_core(workspace: Workspace, text: str, replacing: str | None = None) -> None:
    with workspace.change("edit core") as change:
        if replacing not in (None, change.shared.core):
            raise MemoError("core.md changed while you were editing it; edit it again")
        write_core(change, text)


def write_core(change: Change, text: str) -> None:
    text = validate(_Core, {"core": text.strip() or None}).get("core", "")
    if text != change.shared.core.strip():
        change.set_core(text and text + "\n")
        change.log("core.updated", "changed core.md", {})


def stored_record(change: Change, typed_id: str) -> RecordRow:
    record = change.record(change.index.resolve(typed_id)["id"])
    assert record  # The index is current while the change holds the lock.
    return record


def _is_model_made(name: str, value: object) -> bool:
    """What a model said about a record is about words that an edit replaces."""
    return name == "enrichment" and isinstance(value, dict) and "of" in value


def _as_first_given(old: RecordRow, new: Json, fields: Mapping[str, Any]) -> Json:
    """The record without the fields that its writer left to us, for the classifier."""
    chose_tier = fields["tier"] if "tier" in fields else old["tierReason"] == EXPLICIT
    chose_kind = (
        "kind" in fields
        or old["kind"] != "note"
        or old["tierReason"] in ("transient-kind", "high-confidence")
    )
    left = {"tierReason", *(() if chose_tier else ("tier",)), *(() if chose_kind else ("kind",))}
    return {name: value for name, value in new.items() if name not in left}
