"""The ledger's events, and the rows that could not be read."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TypedDict

from tekmemo_git.index.index import Index
from tekmemo_git.model.encoding import compact_json
from tekmemo_git.model.rows import CONFLICTED, EventRow, RecordRow


class BrokenRow(TypedDict):
    file: str
    problem: str
    excerpt: str


def events(
    index: Index, naming: str | None, since: str | None, until: str | None, limit: int | None
) -> Iterator[EventRow]:
    """Newest first. With `naming`, those that have this key anywhere in them."""
    sql = """SELECT row FROM events WHERE (?1 IS NULL OR instr(row, ?1))
             AND timestamp BETWEEN ?2 AND ?3 ORDER BY timestamp DESC, rowid DESC LIMIT ?4"""
    key = naming and compact_json(naming)
    return map(json.loads, index.column(sql, key, since or "", until or "~", limit or -1))


def conflict_events(index: Index, since: str) -> list[EventRow]:
    sql = "SELECT row FROM events WHERE type = ? AND timestamp > ? ORDER BY timestamp"
    return [json.loads(row) for row in index.column(sql, CONFLICTED, since)]


def forgotten_keys(index: Index, start: str) -> list[str]:
    """Those that start so, with or without `mem_`."""
    sql = """SELECT DISTINCT json_extract(row, '$.metadata.id') AS key FROM events
             WHERE (type LIKE '%.forgotten' OR type = 'memory.purged')
             AND (instr(key, ?1) = 1 OR instr(key, 'mem_' || ?1) = 1)"""
    return list(map(str, index.column(sql, start)))


def decided_in_period(index: Index, since: str) -> list[RecordRow]:
    """Durable records, oldest first. An older proposal counts if it was accepted since."""
    where = """type = 'record' AND searchable AND (created >= ?1 OR key IN (
        SELECT json_extract(row, '$.metadata.id') FROM events
        WHERE type = 'memory.updated' AND timestamp >= ?1 AND NOT pending
        AND instr(json_extract(row, '$.metadata.fields'), '"status"')
    )) ORDER BY created, doc"""
    return index.rows(where, since)


def broken_rows(index: Index) -> list[BrokenRow]:
    """Rows that someone damaged by hand. They stay in their files until someone mends them."""
    found = index.query("SELECT file, problem, excerpt FROM broken")
    return [{"file": file, "problem": problem, "excerpt": text} for file, problem, text in found]
