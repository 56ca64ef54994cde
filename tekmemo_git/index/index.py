"""The index file, and the look-ups that every reader shares."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from tekmemo_git.index.database import Database
from tekmemo_git.index.terms import TOKENIZER
from tekmemo_git.model.errors import NotFoundError, UsageError
from tekmemo_git.model.rows import Row

# Raise this whenever the same memory would give another index. Each version has its own folder,
# since two releases can share a repository.
VERSION = 1
_MIN_PREFIX = 4

_SCHEMA = f"""
CREATE TABLE docs (
    doc INTEGER PRIMARY KEY AUTOINCREMENT, type TEXT, key TEXT, kind TEXT, status TEXT,
    created TEXT, pending INTEGER, searchable INTEGER, row TEXT
);
CREATE UNIQUE INDEX docs_by_key ON docs (key, type);
CREATE INDEX docs_by_kind ON docs (type, kind, status, searchable, created);
CREATE VIRTUAL TABLE words USING fts5 (body, content = '', tokenize = "{TOKENIZER}");
CREATE TABLE facets (
    name TEXT, value TEXT, doc INTEGER, PRIMARY KEY (name, value, doc)
) WITHOUT ROWID;
CREATE TABLE events (id TEXT PRIMARY KEY, timestamp TEXT, type TEXT, pending INTEGER, row TEXT);
CREATE INDEX events_by_type ON events (type);
CREATE INDEX pending_events ON events (pending) WHERE pending;
CREATE TABLE broken (key TEXT PRIMARY KEY, file TEXT, problem TEXT, excerpt TEXT);
"""

# Records tied to a path, to a folder above it, to a pattern that matches it, or to a file in it.
_DOCS_FOR_PATHS = """
SELECT doc FROM json_each(:above) AS p CROSS JOIN facets AS f ON name = 'path' AND f.value = p.value
UNION SELECT doc FROM json_each(:paths) AS p CROSS JOIN facets AS f
    ON name = 'path' AND f.value > p.value || '/' AND f.value < p.value || '0'
UNION SELECT doc FROM facets AS f CROSS JOIN json_each(:paths) AS p
    ON name = 'glob' AND p.value GLOB f.value
UNION SELECT doc FROM facets WHERE :whole_tree AND name IN ('path', 'glob')
"""


def index_folder(state_dir: Path) -> Path:
    return state_dir / f"index-{VERSION}"


class Index(Database):
    def __init__(self, folder: Path | None, lock_timeout: float) -> None:
        super().__init__(folder, _SCHEMA, lock_timeout)

    def rows(self, where: str, *parameters: object) -> list[Row]:
        """Rows from `docs`. `where` is SQL of ours; users' text goes in `parameters`."""
        found = self.db.execute(f"SELECT row FROM docs WHERE {where}", parameters)
        return [json.loads(row) for (row,) in found]

    def count(self, where: str) -> int:
        return int(self.db.execute(f"SELECT count(*) FROM docs WHERE {where}").fetchone()[0])

    def get(self, key: str, type: str = "record") -> Row | None:
        return next(iter(self.rows("key = ? AND type = ?", key, type)), None)

    def by_doc(self, docs: Iterable[int]) -> dict[int, tuple[str, Row]]:
        """The type and row of each doc number."""
        sql = "SELECT doc, type, row FROM docs WHERE doc IN (SELECT value FROM json_each(?))"
        found = self.db.execute(sql, (json.dumps(list(docs)),))
        return {doc: (type, json.loads(row)) for doc, type, row in found}

    def with_facet(self, name: str, *values: str) -> list[Row]:
        """Rows by `tag`, `path`, `commit`, `supersedes`, `statement` or, for edges, `end`."""
        having = (
            "SELECT doc FROM facets WHERE name = ? AND value IN (SELECT value FROM json_each(?))"
        )
        return self.rows(f"doc IN ({having}) ORDER BY created, key", name, json.dumps(values))

    def docs_for_paths(self, paths: Sequence[str]) -> list[int]:
        above = {str(each) for path in map(PurePosixPath, paths) for each in (path, *path.parents)}
        parameters = {"paths": json.dumps(paths), "above": json.dumps(list(above))}
        found = self.db.execute(_DOCS_FOR_PATHS, {**parameters, "whole_tree": "." in paths})
        return [doc for (doc,) in found]

    def for_paths(self, paths: Sequence[str]) -> list[Row]:
        """Durable records of any status that concern these paths, newest first."""
        docs = json.dumps(self.docs_for_paths(paths))
        where = "doc IN (SELECT value FROM json_each(?)) AND searchable ORDER BY created DESC, key"
        return self.rows(where, docs)

    def resolve(self, typed: str) -> Row:
        """The record with this id, or the only one whose id starts so (`mem_` may be left off)."""
        if exact := self.get(typed):
            return exact
        for prefix in (typed, typed.lower(), f"mem_{typed.lower()}"):
            where = "key >= ?1 AND key < ?1 || char(1114111) AND +type = 'record' LIMIT 4"
            found = self.rows(where, prefix) if len(typed) >= _MIN_PREFIX else []
            if len(found) == 1:
                return found[0]
            if found:
                ids = ", ".join(row["id"] for row in found)
                raise UsageError(f"{typed!r} starts several ids ({ids}); type more of it")
        if self.get(typed, "node"):
            raise NotFoundError(f"{typed} is a node, not a record; use `git memo node`")
        raise NotFoundError(f"no record has the id {typed!r}; `git memo list --all` shows them all")
