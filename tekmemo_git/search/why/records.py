"""The records behind a file or a line, from their paths and from the history of the code."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tekmemo_git.evidence.path_history import PathHistory
from tekmemo_git.index.index import Index
from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.rows import Row
from tekmemo_git.records.read import in_force
from tekmemo_git.records.stale import mark_stale
from tekmemo_git.records.workspace import Workspace, retry_on_damage

if TYPE_CHECKING:
    from tekmemo_git.evidence.blame import LineHistory


@retry_on_damage
def records_behind(workspace: Workspace, file: PathHistory, lines: LineHistory | None) -> list[Row]:
    """Records in force, closest first. `match` says if each is about the line, file or folder."""
    index = workspace.index()
    check_path(index, file)
    if not index.rows("1 LIMIT 1"):
        return []
    found: dict[str, Row] = {}
    for match, record in _candidates(index, file, lines):
        for current in in_force(index, record):
            via = {} if current is record else {"via": record["id"]}
            if current["tier"] == "durable":
                found.setdefault(current["id"], {**current, **via, "match": match})
    return mark_stale(workspace, list(found.values()))


def check_path(index: Index, file: PathHistory) -> None:
    """A misspelt path would otherwise look like code that nothing explains."""
    if not (file.exists or index.for_paths([file.path])):
        where = "neither in the working tree nor in history"
        raise MemoError(f"{file.path} is {where}; check the path")


def _candidates(
    index: Index, file: PathHistory, lines: LineHistory | None
) -> Iterator[tuple[str, Row]]:
    for commit in lines.commits() if lines else ():
        yield from (("line", record) for record in index.with_facet("commit", commit))
    tied = index.for_paths(file.names)
    exact = {record["id"] for record in index.with_facet("path", *file.names)}
    yield from (("file", record) for record in tied if record["id"] in exact)
    by_commit = [] if file.is_folder else reversed(index.with_facet("commit", *file.commits))
    yield from (("file", record) for record in by_commit if not record["paths"])
    yield from (("folder", record) for record in tied)
