"""A SQLite file that several processes share, and that any of them may delete."""

from __future__ import annotations

import re
import sqlite3
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tekmemo_git.git.locks import file_lock
from tekmemo_git.model.errors import MemoError

# A list of any length as one parameter, which is given as JSON.
EACH = "(SELECT value FROM json_each(?))"
_CACHE_KILOBYTES = 64_000
_FILE = "index.sqlite"
_UNWRITABLE = ("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_FULL", "SQLITE_IOERR")
_SCHEMA = """
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE state (name TEXT PRIMARY KEY, value);
INSERT INTO state VALUES ('uid', lower(hex(randomblob(8))));
{}
PRAGMA user_version = 1;
COMMIT;
"""


def is_damage(error: sqlite3.DatabaseError) -> bool:
    """Whether building the file anew would help. If not, it cannot be written."""
    _refuse_if_hopeless(error)
    return not getattr(error, "sqlite_errorname", "").startswith(_UNWRITABLE)


def _refuse_if_hopeless(error: sqlite3.DatabaseError) -> None:
    """Names the causes that neither a new file nor another place would mend."""
    if re.match("no such (module: fts5|function: json|table: json_each)", str(error)):
        raise MemoError(
            f"this Python's SQLite lacks FTS5 or JSON ({error}); install tekmemo-git with "
            "another Python, such as your system's or one from python.org"
        ) from error
    if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
        raise MemoError("another process is building the index; try again shortly") from error


class Database:
    """`folder` is None for one that lives in memory alone."""

    def __init__(self, folder: Path | None, schema: str, lock_timeout: float) -> None:
        self.folder, self.lock_timeout = folder, lock_timeout
        # For a caller that cannot start again: gives a new connection in place of a damaged one.
        self.rebuild: Callable[[sqlite3.DatabaseError], sqlite3.Connection] | None = None
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        self.db = sqlite3.connect(
            folder / _FILE if folder else ":memory:",
            timeout=lock_timeout,
            isolation_level=None,
            check_same_thread=False,
        )
        weakref.finalize(self, self.db.close)  # Closing folds the write-ahead log into the file.
        self._inode = self._current_inode()
        try:
            if not self._has_schema():
                self._create_schema(_SCHEMA.format(schema), lock_timeout)
        except sqlite3.OperationalError as error:
            _refuse_if_hopeless(error)
            raise
        self.db.execute("PRAGMA synchronous = NORMAL")
        self.db.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")  # Used only as it is needed.
        self.uid: str = self.state("uid")

    @property
    def was_removed(self) -> bool:
        return self._current_inode() != self._inode

    @contextmanager
    def writing(self) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    def query(self, sql: str, *parameters: object) -> list[Any]:
        try:
            return self.db.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            if self.rebuild is None:
                raise
            self.db = self.rebuild(error)
            return self.db.execute(sql, parameters).fetchall()

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [value for (value,) in self.query(sql, *parameters)]

    def damage(self) -> str | None:
        (verdict,) = self.column("PRAGMA quick_check(1)")
        return None if verdict == "ok" else verdict

    def state(self, name: str) -> Any:
        return next(iter(self.column("SELECT value FROM state WHERE name = ?", name)), None)

    def set_state(self, name: str, value: object) -> None:
        self.db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (name, value))

    def _has_schema(self) -> bool:
        return bool(self.db.execute("PRAGMA user_version").fetchone()[0])

    def _create_schema(self, schema: str, lock_timeout: float) -> None:
        if self.folder is None:
            self.db.executescript(schema)
            return
        # SQLite does not wait for its own lock when two processes both switch a file to WAL.
        with file_lock(self.folder / "create.lock", lock_timeout):
            if not self._has_schema():
                self.db.executescript(schema)

    def _current_inode(self) -> int | None:
        try:
            return (self.folder / _FILE).stat().st_ino if self.folder else None
        except FileNotFoundError:
            return None
