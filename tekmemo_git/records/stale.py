"""Records whose code has been deleted or largely rewritten since they were made."""

from __future__ import annotations

import json
from collections.abc import Iterator

from tekmemo_git.model.rows import Row
from tekmemo_git.records.workspace import Workspace, retry_on_damage
from tekmemo_git.system.terminal import progress

_BATCH = 100


@retry_on_damage
def stale_records(workspace: Workspace) -> list[Row]:
    tied = "doc IN (SELECT doc FROM facets WHERE name = 'path')"
    live = f"{tied} AND searchable AND status IN ('active', 'proposed') ORDER BY created"
    return [row for row in mark_stale(workspace, workspace.index().rows(live)) if "stale" in row]


def mark_stale(workspace: Workspace, rows: list[Row]) -> list[Row]:
    """The same rows; a stale record gains `stale`, the reason."""
    tied = [row for row in rows if row.get("paths")]
    head = workspace.tips.head() if tied else None
    reasons = _reasons(workspace, head, tied) if head else {}
    return [{**row, "stale": r} if (r := reasons.get(row.get("id", ""))) else row for row in rows]


def _reasons(workspace: Workspace, head: str, records: list[Row]) -> dict[str, str]:
    """Each verdict is kept in the index until HEAD or the record changes."""
    index, reasons, unknown = workspace.open_index(), {}, []
    for record in records:
        stamp, reasons[record["id"]] = json.loads(
            index.state(f"stale {record['id']}") or '["", ""]'
        )
        if stamp != _stamp(head, record):
            unknown.append(record)
    for record, reason in _judged(workspace, head, unknown) if unknown else ():
        reasons[record["id"]] = reason
    return reasons


def _judged(workspace: Workspace, head: str, records: list[Row]) -> Iterator[tuple[Row, str]]:
    from tekmemo_git.records.drift import Drift

    index, drift = workspace.open_index(), Drift(workspace.repo, head)
    batches = [records[start : start + _BATCH] for start in range(0, len(records), _BATCH)]
    for batch in progress(batches, "Checking") if len(batches) > 1 else batches:
        judged = list(zip(batch, drift.reasons(batch), strict=True))
        with index.writing():
            for record, reason in judged:
                index.set_state(f"stale {record['id']}", json.dumps([_stamp(head, record), reason]))
        yield from judged


def _stamp(head: str, record: Row) -> str:
    return f"{head} {record.get('updatedAt', record['createdAt'])}"
