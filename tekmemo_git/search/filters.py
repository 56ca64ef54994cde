"""Filters as they were typed, checked in one way for every front end."""

from __future__ import annotations

from tekmemo_git.model.errors import UsageError
from tekmemo_git.model.rows import KINDS
from tekmemo_git.records.workspace import Workspace


def known_kind(workspace: Workspace, typed: str) -> str:
    """A misspelt kind would otherwise look like an empty memory."""
    if typed.lower() in KINDS:
        return typed
    from tekmemo_git.graph.node_types import known_as, list_types

    types = list_types(workspace)
    name = known_as(typed, types)
    if name not in (*KINDS, *(each["name"] for each in types)):
        raise UsageError(f"unknown kind {typed!r}; use {', '.join(KINDS)} or a node's type")
    return name
