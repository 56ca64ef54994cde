"""The decision records in a commit, and not in the working tree, which may hold private drafts."""

from __future__ import annotations

import os
import posixpath
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from tekmemo_git.git.history import commits_by_id
from tekmemo_git.git.repo import Repo
from tekmemo_git.ingestion.history import new_name
from tekmemo_git.model.rows import LIVE_STATUSES
from tekmemo_git.model.values import Commit, ImportItem
from tekmemo_git.records.workspace import Workspace

_IN_ADR_FOLDER = re.compile(
    r"(?:^|/)(?:_?adrs?/|(?:architect\w+|design)?[-_]?decision(?:s|[-_]?records|[-_]?log)/"
    r"|adr[-_]?\d[^/]*$|architecture/\d{3,}-[^/]*$)",
    re.I,
)
_DOCUMENT = re.compile(r".*\.(?:mdx?|markdown|rst|adoc|asciidoc)", re.I)
# What lies in these is another project's, or a sample.
_NOT_OURS = {"..", "vendor", "node_modules", "third_party", "testdata", "fixtures", "examples"}
_FROM_ADRS = "type = 'record' AND json_extract(row, '$.source') = 'adr'"


def read_adrs(workspace: Workspace, commit_id: str) -> list[ImportItem]:
    blobs = _documents(workspace.repo, commit_id)
    if not blobs:
        return []
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for name, blob in blobs.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(workspace.repo.run("cat-file", "blob", blob).stdout)
        items = workspace.plugins.first("memo_import", path=root, format="adr", root=root) or ()
    added_by = _first_commits(workspace.repo, commit_id, blobs)
    return [_credited(item, added_by) for item in items if item.type in ("record", "invalid")]


def renamed_adrs(workspace: Workspace, commit_id: str) -> list[str]:
    """The ids of live records whose ADR has another name in this commit."""
    repo = workspace.repo
    present = _documents(repo, commit_id)
    files = {
        record["id"]: record["sourceRefs"][0].get("path", "")
        for record in workspace.index().rows(_FROM_ADRS)
        if record["status"] in LIVE_STATUSES and record.get("sourceRefs")
    }
    gone = {key: name for key, name in files.items() if _is_adr(name) and name not in present}
    return [key for key, name in gone.items() if _is_adr(new_name(repo, commit_id, name) or "")]


def count_unpublished(repo: Repo, tips: Iterable[str], published: str | None) -> int:
    shared = _documents(repo, published) if published else {}
    return len({name for tip in tips for name in _documents(repo, tip)} - shared.keys())


def _documents(repo: Repo, commit_id: str) -> dict[str, str]:
    """The blob of each regular file that lies where ADRs are kept."""
    found = {}
    for entry in os.fsdecode(repo.run("ls-tree", "-r", "-z", commit_id).stdout).split("\0")[:-1]:
        details, _, name = entry.partition("\t")
        mode, _, blob = details.split()
        if mode.startswith("100") and _is_adr(name):
            found[name] = blob
    return found


def _is_adr(name: str) -> bool:
    path = PurePosixPath(name)
    is_ours = not path.is_absolute() and _NOT_OURS.isdisjoint(path.parts)
    return is_ours and bool(_DOCUMENT.fullmatch(name) and _IN_ADR_FOLDER.search(name))


def _credited(item: ImportItem, added_by: dict[str, Commit]) -> ImportItem:
    """A record takes its author, and its date if it states none, from its file's first commit."""
    if item.type != "record" or item.where not in added_by:
        return item
    commit = added_by[item.where]
    credit = {"author": commit.author, "createdAt": item.value.get("createdAt") or commit.date}
    return item._replace(value=item.value | credit)


def _first_commits(repo: Repo, commit_id: str, names: Iterable[str]) -> dict[str, Commit]:
    folders = {f":(top,literal){posixpath.dirname(name)}" for name in names}
    newest_first = repo.text("rev-list", "--no-merges", commit_id, "--", *folders).split()
    return {path: commit for commit in commits_by_id(repo, newest_first) for path in commit.paths}
