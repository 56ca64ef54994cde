"""All of the team's memory as one HTML page that needs nothing else."""

from __future__ import annotations

from base64 import b64encode

from markupsafe import Markup

from tekmemo_git.graph.picture import Picture
from tekmemo_git.graph.read import whole_graph
from tekmemo_git.graph.view import Vertex
from tekmemo_git.model.encoding import digest, timestamp
from tekmemo_git.model.labels import marks
from tekmemo_git.model.rows import KINDS, Json, RecordRow
from tekmemo_git.records.stale import mark_stale
from tekmemo_git.records.workspace import Workspace, retry_on_damage
from tekmemo_git.system.locations import shipped
from tekmemo_git.system.terminal import printable, progress
from tekmemo_git.views.markup import gist, safe_html
from tekmemo_git.views.published import author_name, published, sources
from tekmemo_git.views.templating import render

_SCRIPTS = ("report-cards.js", "report-timeline.js", "report-chains.js", "report-graph.js")
_AS_STORED = ("id", "kind", "status", "createdAt", "tags", "paths", "supersedes", "origin")


@retry_on_damage
def report_data(workspace: Workspace) -> Json:
    """All that the page shows, with the records newest first."""
    view = workspace.view()
    index, known = view.index, view.index.records()
    known += [each for each in view.records() if "origin" in each]
    known.sort(key=lambda record: record["createdAt"], reverse=True)
    records = mark_stale(workspace, published(view, known))
    unpushed = {record["id"] for record in known if record.get("pending")}
    return {
        "name": printable(workspace.repo.root.name),
        "written": timestamp()[:10],
        "kinds": KINDS,
        "core": safe_html(index.state("core") or ""),
        "records": [_entry(record) for record in progress(records, "Writing")],
        "graph": _graph_without(whole_graph(workspace), unpushed),
    }


def report_html(data: Json) -> str:
    style, script = _asset("report.css"), _asset(*_SCRIPTS, "report.js")
    values = {"style": style, "script": script, "data": data}
    return render("report.html.j2", {**values, "hashes": [_hash(style), _hash(script)]})


def _entry(record: RecordRow) -> Json:
    return {
        **{name: record.get(name) for name in _AS_STORED},
        "title": printable(record.get("title", "")),
        "gist": printable(gist(record, 240)),
        "html": safe_html(record["content"]),
        "author": printable(author_name(record)),
        "sources": sources(record),
        "marks": marks(record),
        "stale": record.get("stale"),
    }


def _graph_without(graph: Picture, keys: set[str]) -> Json:
    """The graph without these nodes, and without what was derived from them alone."""
    edges = [edge for edge in graph["edges"] if keys.isdisjoint(edge["nodes"])]
    joined = {key for edge in edges for key in edge["nodes"]}
    nodes = [node for node in graph["nodes"] if node["key"] in joined or _stands_alone(node)]
    return {
        "nodes": [_node(node) for node in nodes if node["key"] not in keys],
        "edges": [
            {name: edge.get(name) for name in ("label", "nodes", "derived")} for edge in edges
        ],
    }


def _stands_alone(node: Vertex) -> bool:
    """A profile that nobody linked would add only an email address to the page."""
    return not node["derived"] and node["node_type"] != "user"


def _node(node: Vertex) -> Json:
    """People know a stored node by its key."""
    return {
        **{name: node.get(name) for name in ("key", "node_type", "derived")},
        "label": printable(node["label"] if node["derived"] else node["key"]),
        "description": printable(node.get("description", "")),
    }


def _asset(*names: str) -> Markup:
    return Markup("\n".join((shipped("templates") / name).read_text("utf-8") for name in names))


def _hash(text: str) -> str:
    """How a content security policy names the one inline script or style that it allows."""
    return f"sha256-{b64encode(bytes.fromhex(digest(text))).decode()}"
