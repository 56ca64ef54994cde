"""Records whose code has been deleted or largely rewritten since they were made."""

from __future__ import annotations

import json
from collections.abc import Iterable

from tekmemo_git.rows import Row
from tekmemo_git.terminal import progress
from tekmemo_git.workspace import Workspace, self_healing

_MANY = 100


@self_healing
def stale_records(workspace: Workspace) -> list[Row]:
    tied = "doc IN (SELECT doc FROM facets WHERE name = 'path')"
    live = f"{tied} AND searchable AND status IN ('active', 'proposed') ORDER BY created"
    return [row for row in mark_stale(workspace, workspace.index().rows(live)) if "stale" in row]


def mark_stale(workspace: Workspace, rows: list[Row]) -> list[Row]:
    """The same rows; a stale record gains `stale`, the reason."""
    tied = [row for row in rows if row.get("paths")]
    head = workspace.repo.commit_id("HEAD") if tied else None
    reasons = _reasons(workspace, head, tied) if head else {}
    return [{**row, "stale": r} if (r := reasons.get(row.get("id", ""))) else row for row in rows]


def _reasons(workspace: Workspace, head: str, records: list[Row]) -> dict[str, str]:
    """Each verdict is kept in the index until HEAD or the record changes."""
    index, reasons, unknown = workspace.index(), {}, []
    for record in records:
        stamp, reason = json.loads(index.state(f"stale {record['id']}") or "[null, null]")
        reasons[record["id"]] = reason
        if stamp != _stamp(head, record):
            unknown.append(record)
    if unknown:
        from tekmemo_git.provenance.drift import Drift

        drift = Drift(workspace.repo, head)
        waiting: Iterable[Row] = progress(unknown, "Checking") if len(unknown) > _MANY else unknown
        reasons |= {record["id"]: drift.reason(record) for record in waiting}
        with index.writing():
            for record in unknown:
                verdict = json.dumps([_stamp(head, record), reasons[record["id"]]])
                index.set_state(f"stale {record['id']}", verdict)
    return reasons


def _stamp(head: str, record: Row) -> str:
    return f"{head} {record.get('updatedAt', record['createdAt'])}"
