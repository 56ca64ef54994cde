"""All of the team's memory as one HTML page that needs nothing else."""

from __future__ import annotations

from base64 import b64encode

from markupsafe import Markup

from tekmemo_git.model.encoding import digest, timestamp
from tekmemo_git.model.rows import KINDS, Json
from tekmemo_git.records.stale import mark_stale
from tekmemo_git.records.workspace import Workspace, retry_on_damage
from tekmemo_git.system.locations import shipped
from tekmemo_git.system.terminal import printable, progress
from tekmemo_git.views.markup import safe_html
from tekmemo_git.views.published import published
from tekmemo_git.views.report.entries import entry
from tekmemo_git.views.report.graph import readable_graph
from tekmemo_git.views.report.links import Links
from tekmemo_git.views.report.search import search_data
from tekmemo_git.views.templating import render

# Joined into one script, each after those that it needs as it loads.
_SCRIPTS = (
    *("elements", "memory", "address", "search", "highlight", "filters", "cards"),
    *("timeline", "folders", "chains", "graph", "record", "main"),
)


@retry_on_damage
def report_data(workspace: Workspace) -> Json:
    """All that the page shows, with the records newest first."""
    view = workspace.view()
    index, known = view.index, view.index.records()
    known += [each for each in view.records() if "origin" in each]
    known.sort(key=lambda record: record["createdAt"], reverse=True)
    records = mark_stale(workspace, published(view, known))
    links = Links(workspace.repo, records)
    return {
        "name": printable(links.project or workspace.repo.root.name),
        "written": timestamp()[:10],
        "kinds": KINDS,
        "core": safe_html(index.state("core") or "", links.resolver("")),
        "records": [entry(record, links) for record in progress(records, "Writing")],
        "search": search_data(records),
        "graph": readable_graph(workspace, records),
    }


def report_html(data: Json) -> str:
    style, script = _asset("page.css"), _asset(*(f"{name}.js" for name in _SCRIPTS))
    values = {"style": style, "script": script, "data": data}
    return render("report/page.html.j2", {**values, "hashes": [_hash(style), _hash(script)]})


def _asset(*names: str) -> Markup:
    folder = shipped("templates") / "report"
    return Markup("\n".join((folder / name).read_text("utf-8") for name in names))


def _hash(text: str) -> str:
    """How a content security policy names the one inline script or style that it allows."""
    return f"sha256-{b64encode(bytes.fromhex(digest(text))).decode()}"
