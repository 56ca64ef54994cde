"""What memory holds and what needs attention."""

from __future__ import annotations

import json
from datetime import UTC, datetime, timedelta

from tekmemo_git.evidence import current as evidence
from tekmemo_git.git.refs import SHARED, tracking_ref
from tekmemo_git.git.remote import memory_remote
from tekmemo_git.git.repo import Repo
from tekmemo_git.graph.read import overview
from tekmemo_git.index.index import Index
from tekmemo_git.model.rows import CONFLICTED, LIVE_STATUSES, Row, timestamp
from tekmemo_git.records.read import broken_entries, successors
from tekmemo_git.records.workspace import Workspace, retry_on_damage

# A conflict whose winner nobody has touched for this long is taken as accepted.
_CONFLICT_DAYS = 30


@retry_on_damage
def status(workspace: Workspace) -> Row:
    index, repo = workspace.index(), workspace.repo
    tip, remote = index.state(SHARED), memory_remote(repo)
    live = "status IN ('active', 'proposed')"
    kinds = _count(index, "kind", live)
    return {
        "ref": SHARED,
        "tip": tip,
        "records": sum(kinds.values()),
        "kinds": kinds,
        "statuses": _count(index, "status", "1"),
        "transient": index.count(f"type = 'record' AND {live} AND NOT searchable"),
        "pending": index.count("pending"),
        "remote": remote,
        "unpublished": _unpublished(repo, remote) if remote and tip else 0,
        "model": workspace.embedder.name if workspace.embedder else None,
        "evidence": evidence.status(repo),
        "graph": overview(workspace),
        "conflicts": conflicts(index),
        "broken": broken_entries(workspace),
    }


def conflicts(index: Index) -> list[Row]:
    """What a merge had to settle by itself, and a person should look at."""
    return [*_edit_conflicts(index), *_rival_successors(index)]


def _count(index: Index, column: str, where: str) -> dict[str, int]:
    sql = f"SELECT {column}, count(*) FROM docs WHERE type = 'record' AND {where}"
    return dict(index.db.execute(f"{sql} GROUP BY 1 ORDER BY 2 DESC, 1"))


def _unpublished(repo: Repo, remote: str) -> int:
    """Changes that the remote lacked when we last heard from it."""
    known = [f"^{ref}" for ref in repo.refs(tracking_ref(remote))]
    return int(repo.text("rev-list", "--count", "--no-merges", SHARED, *known))


def _edit_conflicts(index: Index) -> list[Row]:
    since = timestamp(datetime.now(UTC) - timedelta(days=_CONFLICT_DAYS))
    sql = "SELECT row FROM events WHERE type = ? AND timestamp > ? ORDER BY timestamp"
    events = [json.loads(row) for (row,) in index.db.execute(sql, (CONFLICTED, since))]
    return [
        event["metadata"]
        for event in events
        for row in index.rows("key = ?", str(event["metadata"].get("id")))
        if row.get("updatedAt", "") <= event["timestamp"] and "field" in event["metadata"]
    ]


def _rival_successors(index: Index) -> list[Row]:
    sql = "SELECT value FROM facets WHERE name = 'supersedes' GROUP BY value HAVING count(*) > 1"
    rivals = {
        key: [each["id"] for each in successors(index, key) if each["status"] in LIVE_STATUSES]
        for (key,) in index.db.execute(sql).fetchall()
    }
    return [{"id": key, "successors": ids} for key, ids in rivals.items() if len(ids) > 1]
