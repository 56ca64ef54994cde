"""Nodes, and what surrounds them, as people read them."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from tekmemo_git.cli.output import Screen
from tekmemo_git.graph.keys import sentence
from tekmemo_git.graph.read import Related
from tekmemo_git.graph.view import Vertex
from tekmemo_git.model.labels import marks
from tekmemo_git.model.rows import EdgeRow, NodeRow
from tekmemo_git.system.terminal import counted, one_line

_MAX_COLUMN = 32


def node_table(screen: Screen, nodes: list[NodeRow]) -> Iterator[str]:
    keys, types = _width([n["key"] for n in nodes]), _width([n["node_type"] for n in nodes])
    for node in nodes:
        key = screen.paint(f"{node['key']:<{keys}}", "yellow")
        kind = screen.paint(f"{one_line(node['node_type'], 60):<{types}}", "cyan")
        text = screen.paint(one_line(node["description"][:400], 80))
        yield f"{key}  {kind}  {_flags(screen, node)}{text}"


def full_node(screen: Screen, node: NodeRow) -> Iterator[str]:
    key, kind = screen.paint(node["key"], "yellow"), one_line(node["node_type"], 60)
    yield f"{key}  {screen.paint(kind, 'cyan')}  {_flags(screen, node)}".rstrip()
    for name, value in _node_fields(node):
        if value:
            yield screen.paint(f"{name + ':':<13}{' '.join(str(value).split())}")
    yield from _indented(screen, node["description"])
    enrichment = node.get("enrichment", {})
    added = [enrichment.get("description"), _json(enrichment.get("data"))]
    if any(added):
        model = one_line(str(enrichment.get("model", "a language model")), 80)
        yield from ("", screen.paint(f"Model-made, by {model}:", "red"))
        yield from _indented(screen, "\n".join(filter(None, added)))
    yield from [""] if node["edges"] else []
    for edge in node["edges"]:
        text = screen.paint(sentence(edge).replace("\n", " "))
        yield f"{screen.paint(edge['id'], 'dim')}  {_flags(screen, edge)}{text}"


def surroundings(screen: Screen, found: Related) -> Iterator[str]:
    """What a vertex leads to, grouped by how."""
    children: dict[str, list[Vertex]] = {}
    for each in found["results"]:
        children.setdefault(each["via"], []).append(each)
    yield _vertex(screen, found["node"])
    yield from _blocks(screen, found["node"]["key"], children)
    yield from ("", "Names the same things as") if found["similar"] else ()
    for each in found["similar"]:
        yield f"    {_vertex(screen, each)}"
        yield f"        {screen.paint(one_line(', '.join(each['shares']), 90), 'dim')}"


def _blocks(screen: Screen, root: str, children: dict[str, list[Vertex]]) -> Iterator[str]:
    """Each vertex that leads on gets a block of its own, so that depth needs no indentation."""
    for via, reached in children.items():
        yield from () if via == root else ("", f"Through {screen.paint(via, 'yellow')}")
        groups: dict[str, list[Vertex]] = {}
        for each in reached:
            groups.setdefault(_relation(each), []).append(each)
        for relation, members in groups.items():
            yield f"  {screen.paint(relation, 'bold')}"
            yield from (f"    {line}" for line in _members(screen, members))


def _members(screen: Screen, members: list[Vertex]) -> Iterator[str]:
    """Entities share lines, with those that lead furthest first."""
    yield from (_vertex(screen, each) for each in members if each["origin"] != "entity")
    entities = [each for each in members if each["origin"] == "entity"]
    words = [
        each["key"] + (f"({each['namedBy']:,})" if each["namedBy"] > 1 else "")
        for each in sorted(entities, key=lambda each: -each["namedBy"])
    ]
    lines = textwrap.wrap("  ".join(words), 96, break_long_words=False, break_on_hyphens=False)
    yield from map(screen.paint, lines)


def _relation(reached: Vertex) -> str:
    """A stored edge says more than a mention of the same thing."""
    edges = [edge for edge in reached["edges"] if reached["via"] in edge["nodes"]]
    told = [edge for edge in edges if not edge["derived"]] or edges
    return "; ".join(_arrow(edge, reached["via"]) for edge in told)


def _arrow(edge: EdgeRow, origin: str) -> str:
    label = one_line(edge["label"], 100) + "".join(f" [{mark}]" for mark in marks(edge))
    if len(edge["nodes"]) > 2:
        return f"{label} (together with)"
    return f"{label} ->" if edge["nodes"][0] == origin else f"<- {label}"


def _vertex(screen: Screen, vertex: Vertex) -> str:
    key = screen.paint(vertex["key"], "yellow")
    if vertex["origin"] == "entity":
        return key
    kind = screen.paint(one_line(vertex["node_type"], 60), "cyan")
    return f"{key}  {kind}  {_flags(screen, vertex)}{screen.paint(one_line(vertex['label'], 80))}"


def _node_fields(node: NodeRow) -> Iterator[tuple[str, object]]:
    stored = {"Author": "author", "Date": "createdAt", "Edited": "updatedAt"}
    yield from ((name, node.get(field)) for name, field in stored.items())
    yield "Data", _json(node["data"])
    if profile := node.get("profile"):
        written = {**profile["kinds"], "node": profile["nodes"]}
        yield "Recorded", ", ".join(counted(n, kind) for kind, n in written.items() if n)
        yield "Last active", profile["lastActive"]
        yield "Topics", ", ".join(profile["topics"])
        for name, field in (("Prefers", "preferences"), ("Goal", "goals"), ("Recent", "recent")):
            yield from ((name, each["label"]) for each in profile[field])


def _flags(screen: Screen, row: Mapping[str, Any]) -> str:
    return "".join(screen.paint(f"[{mark}] ", "red") for mark in marks(row))


def _indented(screen: Screen, text: str) -> Iterator[str]:
    yield ""
    yield from (f"    {line}".rstrip() for line in screen.paint(text).split("\n"))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if value else ""


def _width(texts: list[str]) -> int:
    return min(_MAX_COLUMN, max(map(len, texts), default=0))
