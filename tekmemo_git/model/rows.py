"""The vocabulary of stored rows.

Below the public API a record, node, edge or event is a plain dict in its JSON shape, because
reads must not pay for importing pydantic.
"""

from __future__ import annotations

import json
from datetime import UTC, datetime
from typing import Any

from tekmemo_git.system.terminal import one_line

Row = dict[str, Any]

KINDS = ("decision", "constraint", "goal", "preference", "reference", "summary", "note")
TIERS = ("durable", "transient")
LIVE_STATUSES = ("active", "proposed")
STATUSES = (*LIVE_STATUSES, "superseded", "rejected", "withdrawn")
# In `metadata`: only a commit says this, so a rewrite that drops the statement takes it back.
CAPTURED = "captured"
CONFLICTED = "memory.conflicted"

MAX_CONTENT = 100_000
MAX_JSON_BYTES = 65_536
MAX_JSON_DEPTH = 32
MAX_LIST = 100


def timestamp(moment: datetime | None = None) -> str:
    """The one stored form of a time, which sorts as text."""
    utc = (moment or datetime.now(UTC)).astimezone(UTC)
    return utc.isoformat(timespec="milliseconds").replace("+00:00", "Z")


compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode


def digest(text: str) -> str:
    import hashlib

    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def statement(content: str) -> str:
    """Content in the form in which two spellings of one statement are equal."""
    import unicodedata

    return " ".join(unicodedata.normalize("NFC", content).split())


def content_id(kind: str, content: str, counter: int = 0) -> str:
    suffix = f"\n{counter}" if counter else ""
    return "mem_" + digest(f"{kind}\n{statement(content)}{suffix}")[:16]


def key_of(row: Row) -> str:
    return str(row.get("key") or row["id"])


def headline(record: Row, width: int = 100) -> str:
    return one_line(record.get("title") or record["content"][: width * 4], width)


def commit_ref(commit_id: str) -> Row:
    return {"sourceType": "commit", "sourceId": commit_id}


def commits_of(record: Row) -> list[str]:
    refs = record["sourceRefs"]
    return [ref["sourceId"] for ref in refs if ref["sourceType"] == "commit" and "sourceId" in ref]


def union(first: list[Any], second: list[Any]) -> list[Any]:
    """Both lists in order, each item once. Items may be unhashable."""
    return list({json.dumps(item, sort_keys=True): item for item in first + second}.values())


def nesting(value: Any) -> int:
    """How many levels of lists and objects `value` has. Walks level by level, so any is safe."""
    depth, level = 0, [value]
    while containers := [each for each in level if isinstance(each, dict | list | tuple)]:
        depth += 1
        level = [
            v for each in containers for v in (each.values() if isinstance(each, dict) else each)
        ]
    return depth


def is_inferred(row: Row) -> bool:
    """Whether it is a guess from prose that nobody has confirmed."""
    return bool(row.get("metadata", {}).get("inferred"))


def marks(row: Row) -> list[str]:
    """Whatever sets a record apart from an ordinary one in force."""
    found = [row.get("status", "active"), row.get("tier", "durable")]
    found += ["inferred"] if is_inferred(row) else []
    found += ["model-made"] if row.get("enrichment", {}).get("created") else []
    found += ["unpushed"] if row.get("pending") else []
    found += ["stale"] if row.get("stale") else []
    return [mark for mark in found if mark not in ("active", "durable")]


def origins(row: Row) -> list[str]:
    """Where a record or node came from, in a few words each: source refs, source, author."""
    refs = row.get("sourceRefs", ())
    source = (
        [row["source"]] if row.get("source") not in (None, *(r["sourceType"] for r in refs)) else []
    )
    author = row.get("author", "").partition(" <")[0]
    found = (*map(_ref_label, refs), *source, author)
    return [one_line(each, 120) for each in dict.fromkeys(found) if each]


def passage_sources(passage: Row) -> list[str]:
    """Where a quoted passage can be opened: a record's id, a commit, `path:line`."""
    place = "path" in passage and f"{passage['path']}:{passage['lines'][0]}"
    found = (passage.get("id"), passage.get("commit", "")[:10], place)
    return [one_line(each, 300) for each in found if each]


def _ref_label(ref: Row) -> str:
    if ref["sourceType"] == "commit" and "sourceId" in ref:
        return f"commit {ref['sourceId'][:10]}"
    named = ref.get("sourceId") and f"{ref['sourceType']} {ref['sourceId']}"
    return str(ref.get("path") or ref.get("url") or named or ref.get("title") or ref["sourceType"])
