"""What became of records' files between their time and HEAD."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable
from typing import NamedTuple

from tekmemo_git.git.repo import OFFLINE, Repo
from tekmemo_git.model.rows import Row
from tekmemo_git.records.baselines import baselines

# A file is largely rewritten when less than this share of its distinct lines is left.
_SURVIVING_SHARE = 0.4
_MAX_PATHS = 20
_MAX_RENAMES = 10
_MAX_COMPARED_BYTES = 2**20
_ENVIRONMENT = {**OFFLINE, "GIT_LITERAL_PATHSPECS": "1"}


class _Object(NamedTuple):
    id: bytes
    is_text_sized: bool


class _Change(NamedTuple):
    path: str
    then: _Object
    now: _Object | None

    @property
    def to_compare(self) -> list[bytes]:
        sides = [side.id for side in (self.then, self.now) if side and side.is_text_sized]
        return sides if len(set(sides)) == 2 else []


class Drift:
    def __init__(self, repo: Repo, head: str) -> None:
        self._repo, self._head = repo, head
        self._renames: dict[str, str | None] = {}

    def reasons(self, records: list[Row]) -> list[str]:
        """Why each record is stale: most of its paths are gone or rewritten. Else empty."""
        changes = self._changes(records)
        lines = self._lines({blob for each in changes for one in each for blob in one.to_compare})
        return [_reason([_fate(change, lines) for change in each]) for each in changes]

    def _changes(self, records: list[Row]) -> list[list[_Change]]:
        """For each record, those of its paths that existed in its time."""
        tied = [
            [(base, path) for path in record["paths"][:_MAX_PATHS] if path.isprintable()]
            if base and base != self._head
            else []
            for record, base in zip(
                records, baselines(self._repo, self._head, records), strict=True
            )
        ]
        places = (place for each in tied for place in each)
        found = self._look_up(f"{at}:{path}" for base, path in places for at in (base, self._head))
        return [
            [
                _Change(path, then, found.get(f"{self._head}:{path}") or self._moved(path))
                for base, path in each
                if (then := found.get(f"{base}:{path}"))
            ]
            for each in tied
        ]

    def _moved(self, path: str) -> _Object | None:
        for _ in range(_MAX_RENAMES):
            if path not in self._renames:
                self._renames[path] = self._new_name(path)
            if not (path := self._renames[path] or ""):
                break
            for found in self._look_up([f"{self._head}:{path}"]).values():
                return found
        return None

    def _new_name(self, path: str) -> str | None:
        """The name that the commit which removed this file or folder gave it, if any."""
        removal = self._git("rev-list", "-1", self._head, "--", path).decode().strip()
        options = ("-r", "-M", "-m", "-z", "--no-commit-id", "--name-status", "--diff-filter=R")
        fields = os.fsdecode(self._git("diff-tree", *options, removal)).split("\0")
        moves = zip(fields[1::3], fields[2::3], strict=False)
        inside = ((old, new) for old, new in moves if f"{old}/".startswith(f"{path}/"))
        return next((new.removesuffix(old[len(path) :]) for old, new in inside), None)

    def _look_up(self, wanted: Iterable[str]) -> dict[str, _Object]:
        names = list(set(wanted))
        answers = self._cat_file("--batch-check", map(os.fsencode, names)).split(b"\n")
        fields = zip(names, map(bytes.split, answers), strict=False)
        return {
            name: _Object(each[0], each[1] == b"blob" and int(each[2]) <= _MAX_COMPARED_BYTES)
            for name, each in fields
            if each and each[-1].isdigit()
        }

    def _lines(self, blobs: set[bytes]) -> dict[bytes, set[bytes]]:
        stream, lines = io.BytesIO(self._cat_file("--batch", blobs)), {}
        while header := stream.readline().split():
            data = stream.read(int(header[2]) + 1)
            lines[header[0]] = {line.strip() for line in data.split(b"\n")} - {b""}
        return lines

    def _cat_file(self, option: str, names: Iterable[bytes]) -> bytes:
        request = b"".join(name + b"\n" for name in names)
        return request and self._git("cat-file", option, stdin=request)

    def _git(self, *args: str, stdin: bytes = b"") -> bytes:
        return self._repo.run(*args, stdin=stdin, check=False, env=_ENVIRONMENT).stdout


def _fate(change: _Change, lines: dict[bytes, set[bytes]]) -> str:
    if change.now is None:
        return f"{change.path} was deleted"
    if not change.to_compare:
        return ""
    old, new = (lines[blob] for blob in change.to_compare)
    rewritten = len(old & new) < _SURVIVING_SHARE * len(old)
    return f"{change.path} was largely rewritten" if rewritten else ""


def _reason(fates: list[str]) -> str:
    changed = [fate for fate in fates if fate]
    if len(changed) * 2 <= len(fates):
        return ""
    return changed[0] + (f", with {len(changed) - 1} more" if len(changed) > 1 else "")
