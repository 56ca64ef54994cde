"""From evidence to memory: the fields of a record that is made of a commit, comment or doc."""

from __future__ import annotations

from collections.abc import Iterator

from tekmemo_git.evidence.files import file_passages, written_text
from tekmemo_git.evidence.history import commit_passages, read_diffs
from tekmemo_git.evidence.passages import FilePassage
from tekmemo_git.evidence.places import Lines, checked_lines, file_bytes, parse_place
from tekmemo_git.git.repo import Repo
from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.rows import MAX_LIST, Json, commit_ref
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.search.quoting import masked
from tekmemo_git.system.terminal import notice


def fields_from(workspace: Workspace, typed: str, text: str | None) -> Json:
    """`typed` is COMMIT or PATH:LINE. `text` says the reason in the user's words instead."""
    repo = workspace.repo
    place = parse_place(repo, typed)
    if place.first is not None:
        said, fields = _from_lines(repo, checked_lines(repo, place))
    elif commit := repo.commit_id(typed):
        said, fields = _from_commit(repo, commit)
    else:
        raise MemoError(f"--from takes a commit or PATH:LINE, and {typed[:80]!r} is neither")
    if not (text or said):
        raise MemoError(
            f"{typed} has no words to quote; give the reason as TEXT, or ask `git memo why`"
        )
    # Someone chose to keep this, so the classifier has no say.
    defaults = {"kind": "decision", "tier": "durable"}
    return {"content": text or masked(workspace, said), **defaults, **fields}


def _from_commit(repo: Repo, commit: str) -> tuple[str, Json]:
    reverts = ("rev-list", "-F", f"--grep=This reverts commit {commit}", f"{commit}..HEAD", "--")
    found = commit_passages(repo, [commit, *repo.text(*reverts, check=False).split()])
    own = [passage for passage in found if passage.commit == commit]
    for mark in (mark for passage in own for mark in passage.marks):
        notice(f"that commit was {mark}; check that its reason still holds")
    diffs = [] if commit in repo.shallow_commits() else list(read_diffs(repo, [commit]))
    paths = [path for diff in diffs for path in diff.paths][:MAX_LIST]
    return own[0].text if own else "", {"sourceRefs": [commit_ref(commit)], "paths": paths}


def _from_lines(repo: Repo, lines: Lines) -> tuple[str, Json]:
    found = list(_passages_at(repo, lines))
    first, last = (found[0].first, found[-1].last) if found else lines[1:]
    source = {"sourceType": "file", "path": lines.path, "lines": [first, last]}
    return "\n\n".join(each.text for each in found), {"sourceRefs": [source], "paths": [lines.path]}


def _passages_at(repo: Repo, lines: Lines) -> Iterator[FilePassage]:
    """Those on the lines, or else the comment that stands right over them."""
    found = file_passages(lines.path, written_text(file_bytes(repo, lines.path)))
    on_them = [each for each in found if each.first <= lines.last and lines.first <= each.last]
    yield from on_them or (each for each in found if each.last == lines.first - 1)
