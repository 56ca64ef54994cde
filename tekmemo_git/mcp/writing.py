"""The tools that change memory. Their docstrings and field descriptions are what an agent sees."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from tekmemo_git.consolidate.close import close_record
from tekmemo_git.graph.edges import link, unlink
from tekmemo_git.graph.lookup import find
from tekmemo_git.graph.nodes import forget_node, store_node
from tekmemo_git.mcp.arguments import Id, Paths, paths_of
from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.inputs import Kind
from tekmemo_git.model.labels import headline
from tekmemo_git.model.rows import AGENT, Json
from tekmemo_git.records.edit import forget, retract
from tekmemo_git.records.read import get_record
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.records.write import remember

Ends = Annotated[
    list[str],
    Field(min_length=2, description="Node keys or record ids. Two run from first to second"),
]

_AWAITS = "proposed and private until the user accepts it with `git memo review`; tell them"


class Writer:
    def __init__(self, workspace: Workspace, is_reviewed: bool) -> None:
        self._workspace, self._is_reviewed = workspace, is_reviewed

    def remember(
        self,
        content: Annotated[
            str, Field(description="One statement that stands alone, with its reason. No secrets")
        ],
        kind: Annotated[
            Kind | None,
            Field(description="A decision is a choice made; a constraint is a rule to keep"),
        ] = None,
        title: Annotated[str | None, Field(description="A short label")] = None,
        tags: Annotated[Sequence[str], Field(description="Topics to filter by")] = (),
        paths: Paths = (),
        supersedes: Annotated[
            Sequence[str], Field(description="Ids of the records that this one replaces")
        ] = (),
        confidence: Annotated[
            float | None, Field(description="0 to 1. Under 0.4 keeps it out of recall")
        ] = None,
    ) -> Json:
        """Record a decision, constraint, goal or preference for the whole team. Not for progress
        notes or for what the code already shows. `recall` first: if a record says otherwise, name
        it in `supersedes`. A `transient` result will not be recalled; `closeTo` names a record
        that says much the same."""
        lists = {"tags": tags, "paths": paths_of(self._workspace, paths), "supersedes": supersedes}
        given = {"content": content, "kind": kind, "title": title, "confidence": confidence}
        fields = {**given, **lists, "source": AGENT}
        result: Json = {**remember(self._workspace, fields, AGENT, self._is_reviewed)}
        if self._is_reviewed:
            result["status"] = get_record(self._workspace, result["id"])["status"]
            is_proposed = result["status"] == "proposed"
            result["note"] = _AWAITS if is_proposed else "memory has this already; nothing changed"
        is_news = result["created"] and result["tier"] == "durable"
        if is_news and (close := close_record(self._workspace, result["id"])):
            result["closeTo"] = {"id": close["id"], "text": headline(close, 200)}
        return result

    def store_node(
        self,
        key: Annotated[str, Field(description="{type}_{name}, such as component_checkout")],
        description: Annotated[str, Field(description="What it is, in words that stand alone")],
        node_type: Annotated[
            str | None, Field(description="Such as person, component, technology or project")
        ] = None,
        data: Annotated[dict[str, Any] | None, Field(description="Fields to filter by")] = None,
    ) -> Json:
        """Store a named thing in the team's graph. If the key exists, the fields that you give
        replace the stored ones."""
        given = {"key": key, "description": description, "node_type": node_type, "data": data}
        node = store_node(self._workspace, given, AGENT)
        return {name: node.get(name) for name in ("key", "node_type", "created")}

    def link(
        self,
        ids: Ends,
        label: Annotated[str, Field(description="How they are related, such as 'depends on'")],
    ) -> Json:
        """Join stored nodes or records with a labelled edge. Three or more make one hyperedge."""
        edge = link(self._workspace, ids, label, AGENT)
        return {name: edge.get(name) for name in ("id", "nodes", "label", "created")}

    def unlink(
        self,
        ids: Ends,
        label: Annotated[str | None, Field(description="Only the edge with this label")] = None,
    ) -> Json:
        """Remove the stored edges that join exactly these nodes or records."""
        return {"removed": [edge["id"] for edge in unlink(self._workspace, ids, label, AGENT)]}

    def forget(
        self,
        id: Id,
        cascade: Annotated[bool, Field(description="Also remove a node's edges")] = False,
    ) -> Json:
        """Remove a record or node for the whole team; memory's git history keeps it. Only for what
        was never true: when a decision changes, `remember` the new one with `supersedes`."""
        row = find(self._workspace, id)
        if self._is_reviewed and "key" in row:
            raise MemoError("only a person can forget a node; ask the user to do it")
        if self._is_reviewed:
            return retract(self._workspace, id)
        if "key" in row:
            return forget_node(self._workspace, row["key"], cascade, AGENT)
        return forget(self._workspace, row["id"], AGENT)
