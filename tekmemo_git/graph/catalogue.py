"""Changing the catalogue of node types."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tekmemo_git.graph.inputs import TypeInput
from tekmemo_git.graph.node_types import BUILT_IN, PROTECTED, canonical, known_as, list_types
from tekmemo_git.model.encoding import union
from tekmemo_git.model.errors import MemoError, NotFoundError
from tekmemo_git.model.inputs import validate
from tekmemo_git.model.rows import Json, NodeTypeRow
from tekmemo_git.records.change import Change
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.store.tables import TYPES
from tekmemo_git.system.terminal import counted


def add_type(workspace: Workspace, data: Mapping[str, Any]) -> Json:
    """Add a type, or a description or aliases to one. Gives `{name, created}`."""
    given = validate(TypeInput, data)
    with workspace.change("add type") as change:
        name = type_name(change, given["name"])
        created = not _is_listed(change, name)
        aliases = [_free_alias(change, typed, name) for typed in given["aliases"]]
        register(change, name)
        stored = change.shared.get(TYPES, name) or {"name": name}
        row = stored | {"description": given["description"]} if "description" in given else stored
        row = row | {"aliases": union(row.get("aliases", []), aliases)} if aliases else row
        if row != stored:
            change.put(TYPES, row)
            change.log("type.updated", name, {"type": name})
    return {"name": name, "created": created}


def remove_type(workspace: Workspace, typed: str) -> Json:
    with workspace.change("remove type") as change:
        name = type_name(change, typed)
        if name in PROTECTED:
            raise MemoError(f"{name} is a protected type, which cannot be removed")
        listed = next((each for each in list_types(workspace) if each["name"] == name), None)
        if listed is None:
            raise NotFoundError(f"there is no type {typed!r}; `git memo types` lists them")
        if listed["nodes"]:
            raise MemoError(
                f"{name} is the type of {counted(listed['nodes'], 'node')}; "
                "change them first with `git memo node update KEY --type`"
            )
        # Marked, not deleted, so that an import or an unrelated clone does not bring it back.
        change.put(TYPES, NodeTypeRow(name=name, removed=True))
        change.log("type.removed", name, {"type": name})
    return {"name": name, "removed": True}


def type_name(change: Change, typed: str) -> str:
    # The gate must see it as typed: it would not know a token in its canonical spelling.
    change.gate.check_value({"node_type": typed}, "node")
    name = canonical(typed)
    if name in BUILT_IN or change.shared.get(TYPES, name):
        return name
    return known_as(typed, list(change.shared.rows(TYPES)))


def register(change: Change, name: str) -> None:
    if not _is_listed(change, name):
        change.put(TYPES, NodeTypeRow(name=name))
        change.log("type.created", name, {"type": name})


def _is_listed(change: Change, name: str) -> bool:
    row = change.shared.get(TYPES, name)
    return not row.get("removed") if row else name in BUILT_IN


def _free_alias(change: Change, typed: str, name: str) -> str:
    meant = type_name(change, typed)
    if meant != name and (meant in BUILT_IN or change.shared.get(TYPES, meant)):
        raise MemoError(f"{typed!r} already means the type {meant}; choose another alias")
    return canonical(typed)
