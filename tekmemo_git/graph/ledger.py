"""What each write to the graph leaves behind: stamps on the row, and an event."""

from __future__ import annotations

from tekmemo_git.graph.keys import sentence
from tekmemo_git.model.rows import Row
from tekmemo_git.records.change import Change
from tekmemo_git.store.tables import EDGES
from tekmemo_git.system.terminal import one_line


def stamps(change: Change, key: str) -> Row:
    generation = change.next_generation(key)
    return {"createdAt": change.now, "author": change.author, "generation": generation}


def log_node(change: Change, node: Row, old: Row | None = None) -> None:
    metadata = {"id": node["key"], "node_type": node["node_type"]}
    if old:
        changed = (name for name in {**old, **node} if old.get(name) != node.get(name))
        metadata["fields"] = [name for name in changed if name != "updatedAt"]
    summary = one_line(node["description"][:400], 100)
    change.log("node.updated" if old else "node.created", summary, metadata)


def log_edge(change: Change, edge: Row, type: str) -> None:
    change.log(type, one_line(sentence(edge), 200), {"id": edge["id"], "nodes": edge["nodes"]})


def drop_edge(change: Change, edge: Row) -> None:
    change.add_tombstone(EDGES, edge)
    summary = one_line(f"unlinked {', '.join(edge['nodes'])}", 100)
    change.log("edge.forgotten", summary, {"id": edge["id"], "nodes": edge["nodes"]})
