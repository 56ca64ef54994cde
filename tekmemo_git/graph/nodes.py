"""Storing, changing and forgetting nodes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tekmemo_git.graph.catalogue import register, type_name
from tekmemo_git.graph.inputs import NodeInput
from tekmemo_git.graph.keys import missing, stored_key
from tekmemo_git.graph.ledger import drop_edge, log_node, stamps
from tekmemo_git.graph.node_types import DEFAULT_TYPE
from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.inputs import validate
from tekmemo_git.model.people import PROFILE, person
from tekmemo_git.model.rows import Json, NodeRow
from tekmemo_git.records.change import Change
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.store.tables import EDGES, NODES
from tekmemo_git.system.terminal import counted


def store_node(workspace: Workspace, data: Mapping[str, Any], actor_type: str = "user") -> NodeRow:
    """Create a node, or replace the given fields of the one with its key. Adds `created`."""
    with workspace.change("store node", actor_type) as change:
        node = put_node(change, data)
        if change.next_generation(stored_key(change, PROFILE)) == 1:
            ensure_profile(change)
    return node


def put_node(change: Change, data: Mapping[str, Any]) -> NodeRow:
    """`store_node` inside a change. A MemoError leaves the change as it was."""
    given = validate(NodeInput, data)
    stored = change.shared.get(NODES, stored_key(change, given["key"]))
    node = _changed(change, stored, given) if stored else new_node(change, given)
    if node != stored:
        node |= {"updatedAt": change.now} if stored else {}
        change.put(NODES, node)
        register(change, node["node_type"])
        log_node(change, node, stored)
    return {**node, "created": stored is None}


def update_node(workspace: Workspace, key: str, fields: Mapping[str, Any]) -> NodeRow:
    """Replace the description, node_type or data of a node that exists."""
    if "key" in fields:
        raise MemoError("a node keeps its key; store a new node and forget this one")
    with workspace.change("update node") as change:
        if key == PROFILE:
            ensure_profile(change)
        stored = _stored_node(change, key)
        given = {name: value for name, value in fields.items() if value is not None}
        return put_node(change, {"key": key, "description": stored["description"], **given})


def forget_node(workspace: Workspace, key: str, cascade: bool, actor_type: str = "user") -> Json:
    """Without `cascade`, a node is refused if it has edges that a person made."""
    with workspace.change("forget node", actor_type) as change:
        node = _stored_node(change, key)
        edges = change.index.edges_at(node["key"])
        made_by_people = [edge for edge in edges if "enrichment" not in edge]
        if made_by_people and not cascade:
            raise MemoError(
                f"{key} has {counted(len(made_by_people), 'edge')}; unlink first, "
                "or pass --cascade to forget its edges with it"
            )
        for edge in edges:
            drop_edge(change, edge)
        change.add_tombstone(NODES, node)
        change.log("node.forgotten", f"forgot {node['key']}", {"id": node["key"]})
    return {"key": node["key"], "forgotten": True, "edges": len(edges)}


def ensure_profile(change: Change) -> None:
    key, name = person(change.author)
    if not change.shared.get(NODES, key):
        put_node(change, {"key": PROFILE, "description": name})


def new_node(change: Change, given: Json) -> NodeRow:
    key = stored_key(change, given["key"])
    if change.record(key) or change.shared.get(EDGES, key):
        raise MemoError(f"{key} is the id of a record or an edge; give the node another key")
    blank: NodeRow = {
        "key": key,
        "description": given["description"],
        "node_type": DEFAULT_TYPE,
        "data": {},
    }
    return {**_changed(change, blank, given), **stamps(change, key)}


def _changed(change: Change, stored: NodeRow, given: Json) -> NodeRow:
    node = stored.copy()
    if given["description"] != stored["description"]:
        node.pop("enrichment", None)  # It was made from words that are now gone.
    node["description"], node["data"] = given["description"], given.get("data", stored["data"])
    if "enrichment" in given:
        node["enrichment"] = given["enrichment"]
    if "node_type" in given:
        node["node_type"] = type_name(change, given["node_type"])
    if node["key"] == stored_key(change, PROFILE):
        if "node_type" in given and node["node_type"] != "user":
            raise MemoError(f"{PROFILE} always has the type user; leave the type out")
        node["node_type"] = "user"
    return node


def _stored_node(change: Change, typed: str) -> NodeRow:
    node = change.shared.get(NODES, stored_key(change, typed))
    if node is None:
        raise missing(change.index, typed)
    return node
