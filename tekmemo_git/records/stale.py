"""Records whose code has been deleted or largely rewritten since they were made."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import cast

from tekmemo_git.model.rows import RecordOrNode, RecordRow, SomeRow, key_of
from tekmemo_git.records.workspace import Workspace, retry_on_damage
from tekmemo_git.system.terminal import progress

_BATCH = 100


@retry_on_damage
def stale_records(workspace: Workspace) -> list[RecordRow]:
    own = workspace.view().records(with_followed=False)
    live = [each for each in reversed(own) if each["tier"] == "durable"]
    return [record for record in mark_stale(workspace, live) if "stale" in record]


@retry_on_damage
def mark_stale(workspace: Workspace, rows: Sequence[SomeRow]) -> list[SomeRow]:
    """The same rows, as a `View` gave them. A stale record gains `stale`, the reason."""
    every: Sequence[RecordOrNode] = rows
    tied = [row for row in every if "content" in row and row["paths"]]
    head = workspace.tips.head() if tied and not workspace.as_of else None
    reasons = _reasons(workspace, head, tied) if head else {}
    return [
        cast(SomeRow, {**row, "stale": r}) if (r := reasons.get(key_of(row))) else row
        for row in rows
    ]


def _reasons(workspace: Workspace, head: str, records: list[RecordRow]) -> dict[str, str]:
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


def _judged(
    workspace: Workspace, head: str, records: list[RecordRow]
) -> Iterator[tuple[RecordRow, str]]:
    from tekmemo_git.records.drift import Drift

    index, drift = workspace.open_index(), Drift(workspace.repo, head)
    batches = [records[start : start + _BATCH] for start in range(0, len(records), _BATCH)]
    for batch in progress(batches, "Checking") if len(batches) > 1 else batches:
        judged = list(zip(batch, drift.reasons(batch), strict=True))
        with index.writing():
            for record, reason in judged:
                index.set_state(f"stale {record['id']}", json.dumps([_stamp(head, record), reason]))
        yield from judged


def _stamp(head: str, record: RecordRow) -> str:
    return f"{head} {record.get('updatedAt', record['createdAt'])}"
