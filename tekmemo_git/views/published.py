"""Records as the team has them. A view gets passed on, so nothing unpushed may show in it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from tekmemo_git.model.labels import origins
from tekmemo_git.model.rows import Json, RecordRow, SourceRefRow
from tekmemo_git.records.view import View
from tekmemo_git.system.terminal import one_line


def published(view: View, stored: Iterable[RecordRow]) -> list[RecordRow]:
    """With their stored status, whatever this clone or branch has changed, and today's paths."""
    return [view.renamed(record) for record in stored if "pending" not in record]


def sources(record: RecordRow) -> list[Json]:
    """Where a record came from, as `{label, url}`. Only a web address is given as a `url`."""
    links = [ref for ref in record["sourceRefs"] if is_web_address(ref.get("url", ""))]
    unlinked = [ref for ref in record["sourceRefs"] if ref not in links]
    labels = origins({**record, "sourceRefs": unlinked, "author": ""})
    return [*map(_link, links), *({"label": label, "url": None} for label in labels)]


def is_web_address(url: str) -> bool:
    return url.isprintable() and bool(re.fullmatch(r"https?://\S+", url, re.IGNORECASE))


def author_name(record: RecordRow) -> str:
    return one_line(record.get("author", "").partition(" <")[0], 80)


def _link(ref: SourceRefRow) -> Json:
    named = {name: value for name, value in ref.items() if name != "url" or "sourceId" not in ref}
    return {"label": origins({"sourceRefs": [named]})[0], "url": ref["url"]}
