"""Records as the team has them. A view gets passed on, so nothing unpushed may show in it."""

from __future__ import annotations

import json
import re

from tekmemo_git.git.refs import SHARED
from tekmemo_git.index.index import Index
from tekmemo_git.model.rows import Row, origins
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.store.tables import NOTES
from tekmemo_git.system.terminal import one_line


def published(workspace: Workspace, index: Index, rows: list[Row]) -> list[Row]:
    """`rows` without pending records, and without the mark that they leave on what they replace."""
    overlaid = set(json.loads(index.state("overlay") or "[]"))
    if not overlaid:
        return rows
    shared = workspace.store.snapshot(index.state(SHARED))
    found = (shared.get(NOTES, row["id"]) if row["id"] in overlaid else row for row in rows)
    return [row for row in found if row]


def sources(record: Row) -> list[Row]:
    """Where a record came from, as `{label, url}`. Only a web address is given as a `url`."""
    links = [ref for ref in record["sourceRefs"] if is_web_address(ref.get("url", ""))]
    unlinked = [ref for ref in record["sourceRefs"] if ref not in links]
    labels = origins({**record, "sourceRefs": unlinked, "author": ""})
    return [*map(_link, links), *({"label": label, "url": None} for label in labels)]


def is_web_address(url: str) -> bool:
    return url.isprintable() and bool(re.fullmatch(r"https?://\S+", url, re.IGNORECASE))


def author_name(record: Row) -> str:
    return one_line(record.get("author", "").partition(" <")[0], 80)


def _link(ref: Row) -> Row:
    named = {name: value for name, value in ref.items() if name != "url" or "sourceId" not in ref}
    return {"label": origins({"sourceRefs": [named]})[0], "url": ref["url"]}
