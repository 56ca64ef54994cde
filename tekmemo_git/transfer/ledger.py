"""Imported events, tombstones and core text. Each is added to ours and replaces nothing."""

from __future__ import annotations

import json
from typing import Any, cast

from pydantic import ConfigDict, Field

from tekmemo_git.model.encoding import digest
from tekmemo_git.model.inputs import Key, Line, Model, Time, validate
from tekmemo_git.model.rows import EventRow, Tombstone
from tekmemo_git.records.change import Change
from tekmemo_git.records.edit import write_core
from tekmemo_git.store.tables import EVENTS, FORGETTABLE, FORGOTTEN


class _Actor(Model):
    model_config = ConfigDict(extra="allow")

    id: Line = "unknown"


class _Event(Model):
    model_config = ConfigDict(extra="allow")

    id: Key | None = None
    type: Key
    timestamp: Time
    actor: _Actor = Field(default_factory=_Actor)
    summary: str = ""
    metadata: dict[str, Any] = {}


class _Tombstone(Model):
    key: str = Field(min_length=1, max_length=200)
    generation: int = Field(ge=1, lt=2**31)
    purged: bool = False


def import_event(change: Change, value: Any) -> str | None:
    event = {"summary": "", **validate(_Event, value)}
    event = {"id": "evt_" + digest(json.dumps(event, sort_keys=True))[:16], **event}
    subject = change.shared.get(FORGOTTEN, str(event["metadata"].get("id")))
    # The summary of a purged record's event is the very text that was erased.
    erased = subject and subject["purged"] and not event["type"].endswith((".forgotten", ".purged"))
    if change.shared.get(EVENTS, event["id"]) or erased:
        return None
    change.put(EVENTS, cast(EventRow, event))
    return "events"


def import_tombstone(change: Change, value: Any) -> None:
    """An import never removes anything, so a tombstone for what we hold is left out."""
    tombstone = cast(Tombstone, validate(_Tombstone, value))
    key = tombstone["key"]
    stored = filter(None, (change.shared.get(table, key) for table in FORGETTABLE))
    outlived = all(row["generation"] > tombstone["generation"] for row in stored)
    if outlived and not change.shared.get(FORGOTTEN, key):
        change.put(FORGOTTEN, tombstone)


def import_core(change: Change, text: str) -> None:
    """Add the paragraphs that ours lacks."""
    ours = change.shared.core.strip()
    missing = [part for part in text.strip().split("\n\n") if part.strip() not in ours]
    if missing:
        write_core(change, "\n\n".join([ours, *missing]) if ours else text)
