"""Reading records, the ledger and `core.md` from the index."""

from __future__ import annotations

import json
from collections.abc import Sequence

from tekmemo_git.index.index import Index
from tekmemo_git.model.errors import NotFoundError
from tekmemo_git.model.people import PROFILE, person
from tekmemo_git.model.rows import LIVE_STATUSES, Row, compact_json
from tekmemo_git.records.filters import Filters, matching_docs
from tekmemo_git.records.workspace import Workspace, retry_on_damage


@retry_on_damage
def get_record(workspace: Workspace, typed_id: str) -> Row:
    index = workspace.index()
    record = index.resolve(typed_id)
    return {**record, "supersededBy": [each["id"] for each in successors(index, record["id"])]}


@retry_on_damage
def list_records(workspace: Workspace, filters: Filters, limit: int | None = None) -> list[Row]:
    """Newest first, of both tiers."""
    index = workspace.index()
    docs = matching_docs(index, filters)
    return index.rows(
        "type = 'record' AND (?1 OR status IN ('active', 'proposed'))"
        " AND (?2 IS NULL OR doc IN (SELECT value FROM json_each(?2)))"
        " ORDER BY created DESC, doc DESC LIMIT ?3",
        filters.all,
        None if docs is None else json.dumps(docs),
        -1 if limit is None else limit,
    )


@retry_on_damage
def read_core(workspace: Workspace) -> str:
    return str(workspace.index().state("core") or "")


@retry_on_damage
def ledger(
    workspace: Workspace,
    about: str | None = None,
    *,
    since: str | None = None,
    until: str | None = None,
    words: Sequence[str] = (),
    limit: int | None = None,
) -> list[Row]:
    """Events, newest first. `about` is a record, node or edge, present or forgotten."""
    index = workspace.index()
    about = person(workspace.repo.identity())[0] if about == PROFILE else about
    key = about and subject_key(index, about)
    found = index.db.execute(
        "SELECT row FROM events WHERE (?1 IS NULL OR instr(row, ?1))"
        " AND timestamp BETWEEN ?2 AND ?3 ORDER BY timestamp DESC, rowid DESC LIMIT ?4",
        (key and compact_json(key), since or "", until or "~", -1 if words or key else limit or -1),
    )
    events = (json.loads(row) for (row,) in found)
    return [each for each in events if _is_about(each, key) and _mentions(each, words)][:limit]


@retry_on_damage
def broken_entries(workspace: Workspace) -> list[Row]:
    """Rows that someone damaged by hand. They stay in their files until someone mends them."""
    found = workspace.index().db.execute("SELECT file, problem, excerpt FROM broken")
    return [{"file": file, "problem": problem, "excerpt": text} for file, problem, text in found]


def successors(index: Index, key: str) -> list[Row]:
    """The records that replaced this one. A rejected or merely proposed one has not."""
    found = index.with_facet("supersedes", key)
    return [record for record in found if record["status"] in ("active", "superseded")]


def in_force(index: Index, record: Row) -> list[Row]:
    """The record itself if it is live, else the live ends of its chains of successors."""
    live, seen, waiting = [], {record["id"]}, [record]
    for current in waiting:
        if current["status"] in LIVE_STATUSES:
            live.append(current)
        elif current["status"] == "superseded":
            following = [
                each for each in successors(index, current["id"]) if each["id"] not in seen
            ]
            seen.update(each["id"] for each in following)
            waiting += following
    return live


def subject_key(index: Index, typed: str) -> str:
    """The key of the record, node or edge that the user means, even if it is forgotten."""
    if index.rows("key = ?", typed):
        return typed
    try:
        return str(index.resolve(typed)["id"])
    except NotFoundError:
        sql = (
            "SELECT DISTINCT json_extract(row, '$.metadata.id') AS key FROM events"
            " WHERE (type LIKE '%.forgotten' OR type = 'memory.purged')"
            " AND (instr(key, ?1) = 1 OR instr(key, 'mem_' || ?1) = 1)"
        )
        forgotten = [str(key) for (key,) in index.db.execute(sql, (typed,))]
        if typed in forgotten or len(forgotten) == 1:
            return min(forgotten, key=len)
        raise


def _is_about(event: Row, key: str | None) -> bool:
    ends = event["metadata"].get("nodes")
    return key in (None, event["metadata"].get("id"), *(ends if isinstance(ends, list) else ()))


def _mentions(event: Row, words: Sequence[str]) -> bool:
    return all(word.casefold() in event["summary"].casefold() for word in words)
