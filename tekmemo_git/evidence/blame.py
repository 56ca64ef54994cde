"""The commits that made a line what it is, through moves, renames and formatting.

`git blame` stops at the last commit to touch a line, and `git log -L` loses a line that moved.
So each commit's diff says where the line was before, and blame goes on from there.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from tekmemo_git.evidence.files import is_skipped
from tekmemo_git.evidence.history import DIFF_SETTINGS, OWN_FILES, unquoted
from tekmemo_git.evidence.hunks import Change, earlier_place, read_hunks
from tekmemo_git.git import OFFLINE, Repo

_ENTRY = re.compile(rb"^([0-9a-f]{40,64}) (\d+) (\d+)[ \n](?:.*\n)*?filename (.*)\n\t", re.M)
_IGNORED_REVISIONS = ".git-blame-ignore-revs"
_MAX_STEPS = 12


class Origin(NamedTuple):
    """The last commit to touch a line, and where the line was in that commit."""

    commit: str
    path: str
    line: int


class Step(NamedTuple):
    commit: str
    change: Change
    size: int  # How many lines the commit added in all.


def blame(repo: Repo, commit: str, path: str, first: int, last: int) -> dict[int, Origin]:
    """By line number. Empty if this clone lacks the file's earlier versions."""
    options = ("--line-porcelain", "-w", "--no-ignore-revs-file", "--no-textconv")
    command = (*DIFF_SETTINGS, "blame", *options, f"-L{first},{last}", commit, "--", path)
    found = _ENTRY.findall(repo.run(*command, check=False, env=OFFLINE).stdout)
    return {
        int(line): Origin(origin.decode(), unquoted(name), int(old_line))
        for origin, old_line, line, name in found
    }


def trace(repo: Repo, origin: Origin | None) -> Iterator[Step]:
    """Newest first, back to the commit that added the line."""
    for _ in range(_MAX_STEPS):
        if origin is None:
            return
        commit, path, line = origin
        files = [f":(literal){path}"] if is_skipped(path) else OWN_FILES
        hunks = read_hunks(repo, "diff-tree", f"{commit}^", commit, "--", *files)
        before = earlier_place(hunks, path, line)
        size = sum(len(hunk.added) for hunk in hunks)
        yield Step(commit, before.change if hunks else "added", size)
        if not hunks or before.change == "added":
            return
        origin = blame(repo, f"{commit}^", before.path, before.line, before.line).get(before.line)


def ignored_commits(repo: Repo, head: str) -> set[str]:
    """Those that the team has listed as mere formatting."""
    names = {_IGNORED_REVISIONS, *repo.config.get("blame.ignorerevsfile", ())}
    request = "".join(f"{head}:{name}\n" for name in names).encode()
    listed = repo.run("cat-file", "--batch=", stdin=request, check=False, env=OFFLINE).stdout
    text = listed.decode("utf-8-sig", "replace").lower()
    return set(re.findall(r"(?m)^\W*([0-9a-f]{40,64})(?![\w:])", text))
