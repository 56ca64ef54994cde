"""Records, nodes and passages in the short form that an agent reads, where each word costs."""

from __future__ import annotations

from collections.abc import Sequence

from tekmemo_git.model.labels import marks, origins, passage_sources
from tekmemo_git.model.rows import Json, PassageRow, RecordOrNode, key_of
from tekmemo_git.system.terminal import one_line, printable

CHARACTERS_PER_TOKEN = 4
DEFAULT_BUDGET = 2000

_LISTED = 3


def entry(row: RecordOrNode) -> Json:
    """The text is one line, so that no record can pass for a heading or for another record."""
    return {
        "id": key_of(row),
        "kind": one_line(row["kind"] if "kind" in row else row["node_type"], 40),
        "text": printable(" ".join(_words(row).split())),
        "marks": marks(row),
        "date": row["createdAt"][:10],
        "paths": _first_few(row["paths"] if "content" in row else ()),
        "sources": _first_few(origins(row)),
    }


def quotation(passage: PassageRow) -> Json:
    """A passage of evidence. One line, for the same reason."""
    text = passage["text"].replace("\n\n", " — ", passage["type"] == "commit")
    return {
        "type": passage["type"],
        "source": passage_sources(passage)[0],
        "author": one_line(passage["author"] or "", 60),
        "date": (passage["date"] or "")[:10],
        "text": printable(" ".join(text.split())),
    }


def shortened(entry: Json, width: int) -> Json:
    text = entry["text"]
    if len(text) <= width:
        return entry
    return {**entry, "text": text[: width - 1].rstrip() + "…", "shortened": True}


def _words(row: RecordOrNode) -> str:
    if "key" in row:
        return row["description"]
    title, body = row.get("title"), row["content"]
    text = f"{title}: {body}" if title and title not in body[: len(title) + 10] else body
    return f"{text} [On this branch; {row['later']}]" if "later" in row else text


def _first_few(items: Sequence[str]) -> list[str]:
    more = [f"{len(items) - _LISTED} more"] if len(items) > _LISTED else []
    return [*(one_line(item, 120) for item in items[:_LISTED]), *more]
