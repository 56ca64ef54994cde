"""What each write to the graph leaves behind: stamps on the row, and an event."""

from __future__ import annotations

from typing import TypedDict

from tekmemo_git.graph.keys import sentence
from tekmemo_git.model.rows import EdgeRow, Json, NodeRow, changed_fields
from tekmemo_git.records.change import Change
from tekmemo_git.store.tables import EDGES
from tekmemo_git.system.terminal import one_line


class Stamps(TypedDict):
    createdAt: str
    author: str
    generation: int


def stamps(change: Change, key: str) -> Stamps:
    generation = change.next_generation(key)
    return {"createdAt": change.now, "author": change.author, "generation": generation}


def log_node(change: Change, node: NodeRow, old: NodeRow | None = None) -> None:
    metadata: Json = {"id": node["key"], "node_type": node["node_type"]}
    if old:
        metadata["fields"] = [name for name in changed_fields(old, node) if name != "updatedAt"]
    summary = one_line(node["description"][:400], 100)
    change.log("node.updated" if old else "node.created", summary, metadata)


def log_edge(change: Change, edge: EdgeRow, type: str) -> None:
    change.log(type, one_line(sentence(edge), 200), {"id": edge["id"], "nodes": edge["nodes"]})


def drop_edge(change: Change, edge: EdgeRow) -> None:
    change.add_tombstone(EDGES, edge)
    summary = one_line(f"unlinked {', '.join(edge['nodes'])}", 100)
    change.log("edge.forgotten", summary, {"id": edge["id"], "nodes": edge["nodes"]})
