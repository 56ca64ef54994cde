"""Records, nodes and passages as people read them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence

from tekmemo_git.cli.output import Screen
from tekmemo_git.graph.keys import sentence
from tekmemo_git.model.labels import headline, marks, origins, passage_sources
from tekmemo_git.model.rows import PassageRow, RecordOrNode, RecordRow
from tekmemo_git.model.times import age
from tekmemo_git.system.terminal import one_line

_SNIPPET = 240


def heading(screen: Screen, row: RecordOrNode) -> str:
    key, kind = (row["key"], row["node_type"]) if "key" in row else (row["id"], row["kind"])
    parts = [
        screen.paint(key, "yellow"),
        screen.paint(one_line(kind, 40), "cyan"),
        screen.paint(age(row["createdAt"]), "dim"),
        *(screen.paint(f"[{mark}]", "red") for mark in marks(row)),
    ]
    return "  ".join(parts)


def brief(screen: Screen, record: RecordRow) -> str:
    """One line, for lists."""
    flags = "".join(screen.paint(f"[{mark}] ", "red") for mark in marks(record))
    kind = screen.paint(f"{record['kind']:<10}", "cyan")
    text = screen.paint(headline(record))
    return (
        f"{screen.paint(record['id'], 'yellow')}  {record['createdAt'][:10]}  {kind}  {flags}{text}"
    )


def hit(screen: Screen, row: RecordOrNode, query: str = "") -> Iterator[str]:
    """A few lines: kind, age, a snippet, and where it came from."""
    yield heading(screen, row)
    if "title" in row:
        yield "  " + screen.paint(one_line(row["title"], 120), "bold")
    text = row["description"] if "key" in row else row["content"]
    yield "  " + screen.paint(snippet(text.removeprefix(f"{row.get('title')}\n\n"), query))
    sources, paths = origins(row), row["paths"] if "content" in row else []
    more = f" and {len(sources) - 3} more" if len(sources) > 3 else ""
    notes = [f"from {', '.join(sources[:3])}{more}"] if sources else []
    notes += [f"on {one_line(', '.join(paths), 80)}"] if row.get("paths") else []
    if "edge" in row:
        notes.append(f"linked: {one_line(sentence(row['edge']), 120)}")
    elif "via" in row:
        notes.append(f"replaces {row['via']}")
    notes += [str(row.get(name)) for name in ("stale", "later") if name in row]
    if notes:
        yield "  " + screen.paint(" · ".join(notes), "dim")


def hits(screen: Screen, rows: Sequence[RecordOrNode], query: str = "") -> Iterator[str]:
    for position, row in enumerate(rows):
        yield from [""] if position else []
        yield from hit(screen, row, query)


def passages(screen: Screen, rows: list[PassageRow]) -> Iterator[str]:
    """Each under its source, which comes first so that it can be copied or clicked."""
    from textwrap import TextWrapper

    wrapper = TextWrapper(78, break_long_words=False, break_on_hyphens=False)
    for position, row in enumerate(rows):
        yield from [""] if position else []
        facts = [
            row["type"],
            row["author"],
            "member" * row.get("member", False),
            (row["date"] or "")[:10],
        ]
        parts = [
            screen.paint("  ".join(passage_sources(row)), "yellow"),
            screen.paint(one_line(", ".join(filter(None, facts)), 120), "dim"),
            *(screen.paint(f"[{mark}]", "red") for mark in row.get("marks", ())),
        ]
        yield "  ".join(parts)
        for paragraph in re.split(r"\n\s*\n|\n(?=\s*[-*] )", row["text"]):
            lines = wrapper.wrap(" ".join(paragraph.split()))
            yield from (f"  {screen.paint(line)}" for line in lines)


def full(screen: Screen, record: RecordRow) -> Iterator[str]:
    yield heading(screen, record)
    fields = {
        "Title": record.get("title"),
        "Author": record.get("author"),
        "Date": record["createdAt"],
        "Edited": record.get("updatedAt"),
        "Tier": f"{record['tier']} ({record['tierReason']})",
        "Confidence": record.get("confidence"),
        "Tags": ", ".join(record["tags"]),
        "Paths": ", ".join(record["paths"]),
        "Paths there": ", ".join(record.get("originPaths", ())),
        "Sources": ", ".join(origins({**record, "author": ""})),
        "Supersedes": ", ".join(record["supersedes"]),
        "Replaced by": ", ".join(record.get("supersededBy", ())),
        "Note": record.get("later"),
        "Metadata": record["metadata"] and json.dumps(record["metadata"], ensure_ascii=False),
    }
    for name, value in fields.items():
        if value or value == 0:
            yield screen.paint(f"{name + ':':<13}{' '.join(str(value).split())}")
    yield ""
    yield from (f"    {line}".rstrip() for line in screen.paint(record["content"]).split("\n"))


def snippet(text: str, query: str) -> str:
    """The stretch of `text`, from the start of a sentence, that has most of the query's words."""
    flat = " ".join(text.split())
    if len(flat) <= _SNIPPET:
        return flat
    from tekmemo_git.index.stems import stem

    stems = {stem(word).rstrip("i") for word in re.findall(r"\w{4,}", query.lower())}
    starts = [0, *(found.end() for found in re.finditer(r"[.!?:] |。", flat))]
    start = max(starts, key=lambda at: sum(s in flat[at : at + _SNIPPET].lower() for s in stems))
    return ("…" if start else "") + one_line(flat[start:], _SNIPPET)
