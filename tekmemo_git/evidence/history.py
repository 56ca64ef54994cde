"""Reading commits: their messages, and what they changed, from what this clone has."""

from __future__ import annotations

import codecs
import os
import subprocess
import tempfile
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

from tekmemo_git.evidence.files import MACHINE_FILES, MAX_FILE_BYTES, NOT_OURS, OTHERS_FOLDERS
from tekmemo_git.evidence.messages import quotable, revert_marks
from tekmemo_git.evidence.passages import Passage
from tekmemo_git.git.repo import OFFLINE, Repo
from tekmemo_git.git.reverts import reverted_by, undone

_BATCH = 2000
_FORMAT = "--format=%H%n%P%n%aN%n%aI%n%B%x00"
_END = b"end\n"  # `diff-tree --stdin` echoes a line that is no commit id.
_MAX_PATCH_LINES = 20_000
_PIPE_BYTES = 2**20
# Each missing object costs a new git. After this many, less is asked for.
_MAX_FAILURES = 20
_DETAIL = (("-p", "-U0", "-M", "-l200"), ("--raw", "--no-renames"))
DIFF_SETTINGS = ("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", "-c", "core.quotePath=false")
DIFF_ENVIRONMENT = {**OFFLINE, "GIT_LITERAL_PATHSPECS": "0", "GIT_DIFF_OPTS": ""}
# Wildcards make git three times slower over a whole history, so there the rest is dropped later.
_OWN_FOLDERS = tuple(f":(exclude){folder}/" for folder in OTHERS_FOLDERS)
OWN_FILES = (
    *_OWN_FOLDERS,
    *(f":(exclude)*/{folder}/*" for folder in OTHERS_FOLDERS),
    *(f":(exclude)*{name.lstrip('*')}" for name in MACHINE_FILES),
)


class Message(NamedTuple):
    commit: str
    parents: list[str]
    author: str
    date: str
    text: str


class Diff(NamedTuple):
    paths: list[str]
    added: bytes
    removed: bytes
    is_whole: bool  # False when this clone lacks an object that the diff needs.


UNREAD = Diff([], b"", b"", is_whole=False)


def read_messages(repo: Repo, commits: Sequence[str]) -> Iterator[Message]:
    options = ("--no-walk=unsorted", "--no-commit-header", "--encoding=UTF-8", _FORMAT, "--stdin")
    for start in range(0, len(commits), _BATCH):
        request = "\n".join(commits[start : start + _BATCH]).encode()
        for entry in repo.text("rev-list", *options, stdin=request).split("\0")[:-1]:
            commit, parents, author, date, text = entry.lstrip().split("\n", 4)
            yield Message(commit, parents.split(), author, date, text)


def commit_passages(repo: Repo, commits: Sequence[str]) -> list[Passage]:
    """Of those that say anything. One that another of them reverted is marked."""
    messages = list(read_messages(repo, commits))
    reverts = undone((each.commit, old) for each in messages for old in reverted_by(each.text))
    return [
        Passage("commit", text, author, date, commit=commit, marks=revert_marks(reverts, commit))
        for commit, _, author, date, message in messages
        if (text := quotable(message))
    ]


def read_diffs(repo: Repo, commits: Sequence[str]) -> Generator[Diff]:
    """One for each commit, in order. A merge's is empty."""
    done = 0
    for detail in _DETAIL:
        for _ in range(_MAX_FAILURES):
            for lines in _diff_tree(repo, commits[done:], detail):
                done += 1
                yield _diff(lines, is_whole=detail is _DETAIL[0])
            if done == len(commits):
                return
            done += 1
            yield UNREAD
    yield from (UNREAD for _ in commits[done:])


def _diff_tree(repo: Repo, commits: Sequence[str], detail: Sequence[str]) -> Iterator[list[bytes]]:
    """Git works on while the caller does. It stops at the first commit that it cannot read."""
    options = ("--stdin", "--root", "-r", "--no-commit-id", *detail, "--", *_OWN_FOLDERS)
    with tempfile.TemporaryFile() as request:
        request.writelines(b"%s\n%s" % (commit.encode(), _END) for commit in commits)
        request.seek(0)
        with subprocess.Popen(
            ("git", *DIFF_SETTINGS, "diff-tree", *options),
            cwd=repo.root,
            env=repo.environment(DIFF_ENVIRONMENT),
            stdin=request,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pipesize=_PIPE_BYTES,
        ) as git:
            lines: list[bytes] = []
            is_ours = True
            for line in git.stdout or ():
                if line.startswith((b"diff --git ", b":")):
                    is_ours = not NOT_OURS.search(os.fsdecode(line).replace("\t", "/"))
                if line == _END:
                    yield lines
                    lines = []
                elif is_ours and len(lines) < _MAX_PATCH_LINES:
                    lines.append(line)


def _diff(lines: list[bytes], is_whole: bool) -> Diff:
    paths: list[str] = []
    added: list[bytes] = []
    removed: list[bytes] = []
    for line in lines:
        if line.startswith((b"+++ b/", b'+++ "b/', b"--- a/", b'--- "a/')):
            paths.append(unquoted(line[4:])[2:])
        elif line.startswith(b":"):
            paths.append(unquoted(line.partition(b"\t")[2]))
        elif line[4:] != b"/dev/null\n" and line.startswith((b"+", b"-")):
            (added if line.startswith(b"+") else removed).append(line[1:])
    return Diff(list(dict.fromkeys(paths)), b"".join(added), b"".join(removed), is_whole)


def unquoted(name: bytes) -> str:
    """A path as git prints it in a patch."""
    name = name.rstrip(b"\t\n")
    return os.fsdecode(codecs.escape_decode(name[1:-1])[0] if name.startswith(b'"') else name)
