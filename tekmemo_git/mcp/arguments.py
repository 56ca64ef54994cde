"""Arguments that several tools share."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from tekmemo_git.model.errors import UsageError
from tekmemo_git.records.workspace import Workspace

Paths = Annotated[
    Sequence[str], Field(description="The files or folders concerned, from the repository's top")
]
Id = Annotated[str, Field(description="A record's id or a node's key")]


def from_root(workspace: Workspace, paths: Sequence[str]) -> list[str]:
    """Agents often hold absolute paths."""
    if any("\0" in path for path in paths):
        raise UsageError("a path cannot hold a NUL character")
    return [workspace.repo.path_from_root(path) for path in paths]
