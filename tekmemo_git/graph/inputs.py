"""What may be written to the graph."""

from __future__ import annotations

from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints

from tekmemo_git.graph.node_types import canonical
from tekmemo_git.model.encoding import statement
from tekmemo_git.model.inputs import Content, JsonObject, Key, Line, Model
from tekmemo_git.model.rows import MAX_LIST


def _has_word(text: str) -> str:
    if not canonical(text):
        raise ValueError("needs a word, such as `technology`")
    return text


def _label(text: str) -> str:
    if not text.strip():
        raise ValueError('is empty; say how they are related, such as "depends on"')
    return statement(text)


TypeName = Annotated[str, StringConstraints(max_length=60), AfterValidator(_has_word)]


class Enrichment(Model):
    """What a language model added. It is kept beside a person's words, never in their place."""

    model_config = ConfigDict(extra="allow")

    description: Content | None = None
    data: JsonObject | None = None
    model: Line | None = None


class NodeInput(Model):
    """A node to be stored. A field that is left out keeps its stored value."""

    key: Key
    description: Content
    node_type: TypeName | None = Field(None, alias="node_type")
    data: JsonObject | None = None
    enrichment: Enrichment | None = None


class EdgeInput(Model):
    """Two ends make an edge from the first to the second; more make a hyperedge."""

    nodes: Annotated[list[Key], Field(max_length=MAX_LIST)]
    label: Annotated[Line, AfterValidator(_label)]
    enrichment: Enrichment | None = None


class TypeInput(Model):
    name: TypeName
    description: Line | None = None
    aliases: Annotated[list[TypeName], Field(max_length=MAX_LIST)] = []
    removed: bool | None = None
