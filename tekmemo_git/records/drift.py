"""What became of records' files between their time and HEAD."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable
from typing import NamedTuple

from tekmemo_git.git.repo import OFFLINE, Repo
from tekmemo_git.model.rows import RecordRow
from tekmemo_git.records.baselines import baselines

# A file is largely rewritten when less than this share of its distinct lines is left.
_SURVIVING_SHARE = 0.4
_MAX_PATHS = 20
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

    def reasons(self, records: list[RecordRow]) -> list[str]:
        """Why each record is stale: most of its paths are gone or rewritten. Else empty."""
        changes = self._changes(records)
        lines = self._lines({blob for each in changes for one in each for blob in one.to_compare})
        return [_reason([_fate(change, lines) for change in each]) for each in changes]

    def _changes(self, records: list[RecordRow]) -> list[list[_Change]]:
        """For each record, those of its paths that existed in its time."""
        bases = baselines(self._repo, self._head, records)
        tied = [
            [
                (
                    path,
                    f"{base}:{record.get('movedFrom', {}).get(path, path)}",
                    f"{self._head}:{path}",
                )
                for path in record["paths"][:_MAX_PATHS]
                if path.isprintable() and base and base != self._head
            ]
            for record, base in zip(records, bases, strict=True)
        ]
        found = self._look_up(name for each in tied for _, *names in each for name in names)
        return [
            [
                _Change(path, found[then], found.get(now))
                for path, then, now in each
                if then in found
            ]
            for each in tied
        ]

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
