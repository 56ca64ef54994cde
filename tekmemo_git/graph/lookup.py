"""For callers that take a record or a node alike."""

from __future__ import annotations

from tekmemo_git.graph.keys import missing
from tekmemo_git.graph.read import get_node
from tekmemo_git.model.errors import NotFoundError
from tekmemo_git.model.people import PROFILE
from tekmemo_git.model.rows import EdgeRow, RecordOrNode
from tekmemo_git.records.workspace import Workspace, retry_on_damage


@retry_on_damage
def find(workspace: Workspace, typed: str) -> RecordOrNode:
    """The node with this key, else the record whose id starts so."""
    if typed == PROFILE:
        return get_node(workspace, typed)
    index = workspace.index()
    try:
        return index.node(typed) or index.resolve(typed)
    except NotFoundError:
        if theirs := index.followed_record(typed):
            return theirs
        if typed.startswith("mem_"):
            raise
        raise missing(index, typed, "node or record") from None


@retry_on_damage
def stored_edges(workspace: Workspace, key: str) -> list[EdgeRow]:
    return workspace.index().edges_at(key)
