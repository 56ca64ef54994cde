"""Writing the shared memory as a TekMemo folder: each table as one file."""

from __future__ import annotations

import json
from pathlib import Path

from tekmemo_git.git.refs import SHARED
from tekmemo_git.model.encoding import timestamp
from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.rows import Json
from tekmemo_git.records.workspace import Workspace, retry_on_damage
from tekmemo_git.store.tables import (
    CORE,
    EDGES,
    EVENTS,
    FOLDER,
    MANIFEST,
    NODES,
    NOTES,
    TABLES,
    Entry,
)


@retry_on_damage
def export(workspace: Workspace, folder: Path) -> Json:
    if folder.exists() and any(folder.iterdir()):
        raise MemoError(f"{folder} is not empty; name a new folder")
    index = workspace.index()
    unpushed = len(index.pending_records())
    snapshot = workspace.store.snapshot(index.state(SHARED))
    tables = {table: sorted((e for _, e in snapshot.entries(table)), key=_age) for table in TABLES}
    files = {table.page_path(""): table.write_page(entries) for table, entries in tables.items()}
    files[CORE] = snapshot.core.encode()
    files["events/conversations.jsonl"] = b""
    files[MANIFEST] = json.dumps(_manifest(snapshot.manifest), indent=2).encode() + b"\n"
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    counts = {f"{table.name}s": len(tables[table]) for table in (NOTES, NODES, EDGES, EVENTS)}
    return {"path": str(folder), **counts, "unpushed": unpushed}


def _age(entry: Entry) -> str:
    row = entry.row or {}
    return str(row.get("createdAt") or row.get("timestamp") or "")


def _manifest(ours: Json) -> Json:
    """TekMemo's fields, with ours beside them."""
    now = timestamp()
    return {
        "version": "1",
        "createdAt": now,
        "updatedAt": now,
        "memory": {"core": f"{FOLDER}/{CORE}", "notes": f"{FOLDER}/{NOTES.page_path('')}"},
        "events": {
            "memoryEvents": f"{FOLDER}/{EVENTS.page_path('')}",
            "conversations": f"{FOLDER}/events/conversations.jsonl",
        },
        "indexes": {"chunks": f"{FOLDER}/indexes/chunks.jsonl"},
        "graph": {
            "nodes": f"{FOLDER}/{NODES.page_path('')}",
            "edges": f"{FOLDER}/{EDGES.page_path('')}",
        },
        "snapshots": {"index": f"{FOLDER}/snapshots/snapshots.jsonl"},
        "format": ours["format"],
    }
