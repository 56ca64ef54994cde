"""What became of a record's files between its time and HEAD."""

from __future__ import annotations

import io
import os
import re
from typing import NamedTuple

from tekmemo_git.git import Repo
from tekmemo_git.rows import Row, commits_of

# A file is largely rewritten when less than this share of its distinct lines is left.
_SURVIVING_SHARE = 0.4
_MAX_PATHS = 20
_MAX_RENAMES = 10
# In a partial clone, git would otherwise go to the network for an old file.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_LITERAL_PATHSPECS": "1"}


class _Object(NamedTuple):
    type: bytes
    data: bytes


class Drift:
    def __init__(self, repo: Repo, head: str) -> None:
        self._repo, self._head = repo, head
        self._renames: dict[str, str | None] = {}

    def reason(self, record: Row) -> str:
        """Why the record is stale: most of its paths are gone or rewritten. Else empty."""
        base = self._baseline(record)
        paths = [path for path in record["paths"] if path.isprintable()][:_MAX_PATHS]
        if base in ("", self._head):
            return ""
        objects = self._read(
            [f"{commit}:{path}" for path in paths for commit in (base, self._head)]
        )
        pairs = zip(paths, objects[::2], objects[1::2], strict=False)
        fates = [self._fate(path, then, now) for path, then, now in pairs if then]
        changed = [fate for fate in fates if fate]
        if len(changed) * 2 <= len(fates):
            return ""
        return changed[0] + (f", with {len(changed) - 1} more" if len(changed) > 1 else "")

    def _baseline(self, record: Row) -> str:
        """The commit on this branch that the record described: its own, else the one of its day."""
        named = [*([record["anchor"]] if "anchor" in record else []), *reversed(commits_of(record))]
        for commit in (each for each in named[:3] if re.fullmatch("[0-9a-f]{7,64}", each)):
            if self._git("merge-base", commit, self._head).decode().startswith(commit):
                return str(commit)
        before = f"--before={record['createdAt'][:19]}Z"
        return self._git("rev-list", "-1", "--first-parent", before, self._head).decode().strip()

    def _fate(self, path: str, then: _Object, now: _Object | None) -> str:
        name: str | None = path
        for _ in range(_MAX_RENAMES):
            if now is None and name and (name := self._renamed(name)):
                now = next(iter(self._read([f"{self._head}:{name}"])), None)
        if now is None:
            return f"{path} was deleted"
        if then.type != b"blob" or now.type != b"blob":
            return ""
        old, new = ({*map(bytes.strip, each.data.split(b"\n"))} - {b""} for each in (then, now))
        rewritten = len(old & new) < _SURVIVING_SHARE * len(old)
        return f"{path} was largely rewritten" if rewritten else ""

    def _renamed(self, path: str) -> str | None:
        """The name that the commit which removed this file or folder gave it, if any."""
        if path not in self._renames:
            removal = self._git("rev-list", "-1", self._head, "--", path).decode().strip()
            options = ("-r", "-M", "-m", "-z", "--no-commit-id", "--name-status", "--diff-filter=R")
            fields = os.fsdecode(self._git("diff-tree", *options, removal)).split("\0")
            moves = zip(fields[1::3], fields[2::3], strict=False)
            inside = ((old, new) for old, new in moves if f"{old}/".startswith(f"{path}/"))
            self._renames[path] = next((n.removesuffix(o[len(path) :]) for o, n in inside), None)
        return self._renames[path]

    def _read(self, names: list[str]) -> list[_Object | None]:
        request = os.fsencode("".join(f"{name}\n" for name in names))
        stream = io.BytesIO(self._git("cat-file", "--batch", stdin=request))
        found: list[_Object | None] = []
        while header := stream.readline().split():
            present = header[-1].isdigit()
            found.append(_Object(header[1], stream.read(int(header[2]) + 1)) if present else None)
        return found

    def _git(self, *args: str, stdin: bytes = b"") -> bytes:
        return self._repo.run(*args, stdin=stdin, check=False, env=_OFFLINE).stdout
