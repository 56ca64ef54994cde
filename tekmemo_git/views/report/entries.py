"""A record as the page shows it: a title, and a body that does not repeat it."""

from __future__ import annotations

import re

from tekmemo_git.graph.names import plain
from tekmemo_git.model.labels import marks
from tekmemo_git.model.rows import Json, RecordRow
from tekmemo_git.system.terminal import one_line, printable
from tekmemo_git.views.markup import gist, safe_html
from tekmemo_git.views.published import author_name, sources
from tekmemo_git.views.report.links import Links

_AS_STORED = ("id", "kind", "status", "createdAt", "tags", "supersedes", "origin", "stale")
_SOURCES = {
    "adr": "ADR",
    "pr": "Pull request",
    "comment": "Pull request",
    "doc": "Document",
    "file": "Document",
    "url": "Web page",
    None: "Written directly",
}
_TITLE_WIDTH, _GIST_WIDTH = 200, 240
_HEADING = re.compile(r"#{1,6} +(.+?)[ #]*(?:\n|$)")
_SENTENCE = re.compile(r"(?s)(.+?)(?:(?<=\w\w[.!?])\s+(?=[A-Z`])|\n\s*\n|$)")
_NEEDS_MARKDOWN = re.compile(r"://|\]\(|\*\*|```|(?:^|\n)\s*(?:[-*>|]|\d+\.) ")


def entry(record: RecordRow, links: Links) -> Json:
    title, body = _title_and_body(record)
    rest = gist({**record, "content": body}, _GIST_WIDTH)
    if "title" not in record and body == record["content"].strip():
        rest = rest.removeprefix(title.removesuffix("…")).strip()
    return {
        **{name: record.get(name) for name in _AS_STORED},
        "title": printable(title),
        "gist": printable(rest),
        "html": safe_html(body, links.of_record(record)),
        "author": printable(author_name(record)),
        "source": _source(record),
        "sources": sources(record, lambda ref: links.to_source(record, ref)),
        "paths": [
            {"label": path, "url": None if "origin" in record else links.to_file(path)}
            for path in record["paths"]
        ],
        "marks": marks(record),
    }


def _title_and_body(record: RecordRow) -> tuple[str, str]:
    """With no title of its own, a record's first heading or sentence is one."""
    content, given = record["content"].strip(), record.get("title")
    opening = _HEADING.match(content) or _SENTENCE.match(content)
    if not opening:
        return given or record["id"], content
    first, rest = " ".join(opening[1].split()), content[opening.end() :]
    if given:
        is_repeat = plain(given) in (plain(first), re.sub(r"^(adr )?\d+ ", "", plain(first)))
        return given, rest if is_repeat else content
    if len(first) <= _TITLE_WIDTH and not _NEEDS_MARKDOWN.search(opening[1]):
        return first, rest
    words = one_line(gist(record, _GIST_WIDTH), _TITLE_WIDTH // 2)
    return (f"{words.rpartition(' ')[0] or words[:-1]}…" if words[-1] == "…" else words), content


def _source(record: RecordRow) -> str:
    cited = [ref["sourceType"] for ref in record["sourceRefs"]]
    source = record.get("source") or ("pr" if "pr" in cited else next(iter(cited), None))
    return _SOURCES.get(source) or printable(one_line(str(source), 40).capitalize())
