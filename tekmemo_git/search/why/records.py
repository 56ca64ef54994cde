"""The records behind a file or a line, from their paths and from the history of the code."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tekmemo_git.consolidate.rivals import newer_first
from tekmemo_git.evidence.path_history import PathHistory
from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.rows import RecordRow
from tekmemo_git.records.stale import mark_stale
from tekmemo_git.records.view import View
from tekmemo_git.records.workspace import Workspace, retry_on_damage

if TYPE_CHECKING:
    from tekmemo_git.evidence.blame import LineHistory


@retry_on_damage
def records_behind(
    workspace: Workspace, file: PathHistory, lines: LineHistory | None
) -> list[RecordRow]:
    """Records in force, closest first. `match` says if each is about the line, file or folder."""
    view = workspace.view()
    check_path(view, file)
    if view.index.is_empty():
        return []
    found: dict[str, RecordRow] = {}
    for match, record in _candidates(view, file, lines):
        for current in view.in_force(record):
            if current["id"] != record["id"]:
                current = current | {"via": record["id"]}
            if current["tier"] == "durable":
                found.setdefault(current["id"], current | {"match": match})
    return mark_stale(workspace, newer_first(view.index, list(found.values())))


def check_path(view: View, file: PathHistory) -> None:
    """A misspelt path would otherwise look like code that nothing explains."""
    if not (file.exists or view.for_paths([file.path])):
        where = "neither in the working tree nor in history"
        raise MemoError(f"{file.path} is {where}; check the path")


def _candidates(
    view: View, file: PathHistory, lines: LineHistory | None
) -> Iterator[tuple[str, RecordRow]]:
    for commit in lines.commits() if lines else ():
        yield from (("line", record) for record in view.citing(commit))
    tied = view.for_paths([file.path])
    yield from (("file", record) for record in tied if file.path in view.named_paths(record))
    by_commit = [] if file.is_folder else reversed(view.citing(*file.commits))
    yield from (("file", record) for record in by_commit if not record["paths"])
    yield from (("folder", record) for record in tied)
