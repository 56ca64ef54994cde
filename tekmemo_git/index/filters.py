"""Narrowing memory to the docs that a question is about, before any ranking."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tekmemo_git.index.database import EACH
from tekmemo_git.index.index import Index
from tekmemo_git.model.rows import RecordOrNode


class Filters(NamedTuple):
    """Any of the kinds, all of the tags, any of the paths, all of the `where` pairs."""

    kinds: Sequence[str] = ()
    tags: Sequence[str] = ()
    paths: Sequence[str] = ()
    since: str | None = None
    where: Sequence[tuple[str, Any]] = ()
    all: bool = False


def matching_docs(index: Index, filters: Filters, tied: list[int]) -> list[int] | None:
    """The doc numbers that pass, whatever their status, or None when nothing narrows.

    `tied` has those that concern the filters' paths.
    """
    conditions = list(_conditions(filters, tied))
    if not conditions and not filters.where:
        return None
    sql = " AND ".join(["type != 'edge'", *(condition for condition, _ in conditions)])
    parameters = [parameter for _, parameter in conditions]
    if not filters.where:
        return [doc for (doc,) in index.db.execute(f"SELECT doc FROM docs WHERE {sql}", parameters)]
    found = index.db.execute(f"SELECT doc, row FROM docs WHERE {sql}", parameters)
    return [doc for doc, row in found if _passes(json.loads(row), filters.where)]


def _conditions(filters: Filters, tied: list[int]) -> Iterator[tuple[str, object]]:
    if filters.kinds:
        yield f"lower(kind) IN {EACH}", json.dumps([kind.lower() for kind in filters.kinds])
    for tag in filters.tags:
        yield "doc IN (SELECT doc FROM facets WHERE name = 'tag' AND value = ?)", tag.casefold()
    if filters.paths:
        yield f"doc IN {EACH}", json.dumps(tied)
    if filters.since:
        yield "created >= ?", filters.since


def _passes(row: RecordOrNode, pairs: Sequence[tuple[str, Any]]) -> bool:
    inside = row.get("data") if "key" in row else row["metadata"]
    # `data.phase` and `phase` both name the phase in a node's data.
    return all(
        any(_equals(found, wanted) for root in (inside, row) for found in _at(root, path))
        for path, wanted in pairs
    )


def _at(value: Any, path: str) -> Iterator[Any]:
    """Every value at a dotted path. A list stands for its items, and a key may hold dots."""
    if not path:
        yield value
    if isinstance(value, list):
        for position, item in enumerate(value):
            head, _, rest = path.partition(".")
            yield from _at(item, rest if head == str(position) else path)
    elif isinstance(value, dict) and path:
        for key, item in value.items():
            if path == key or path.startswith(f"{key}."):
                yield from _at(item, path[len(key) + 1 :])


def _equals(found: Any, wanted: Any) -> bool:
    """A typed value is text, so `2` finds both the number and the string."""
    if isinstance(wanted, str) and not isinstance(found, str):
        try:
            wanted = json.loads(wanted)
        except (ValueError, RecursionError):
            return False
    return bool(found == wanted and isinstance(found, bool) == isinstance(wanted, bool))
