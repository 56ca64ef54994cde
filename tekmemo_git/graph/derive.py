"""The links that rules find in one record or node."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tekmemo_git.graph import entities
from tekmemo_git.graph.entities import Entity
from tekmemo_git.graph.keys import person
from tekmemo_git.graph.names import MAX_WORDS, plain, words
from tekmemo_git.rows import LIVE_STATUSES, Row

AUTHORSHIP = "recorded by"
SUPERSESSION = "supersedes"
MENTION = "mentions"
# A long document is about what it names most.
_MAX_MENTIONS = 25
_RECORD_ID = re.compile(r"\bmem_[0-9a-f]{16}\b")


class Link(NamedTuple):
    """`entity` describes a target that is neither a record nor a stored node."""

    target: str
    label: str
    entity: Entity | None = None


class Names:
    """Finds stored nodes in text, from `(plain name, key, needs a capital)` rows."""

    def __init__(self, rows: list[tuple[str, str, bool]]) -> None:
        self._keys: dict[str, list[tuple[str, bool]]] = {}
        for name, key, capital in rows:
            self._keys.setdefault(name, []).append((key, capital))
        self._starts = {name.partition(" ")[0] for name in self._keys}

    def standing_for(self, entity: Entity) -> list[str]:
        return [key for key, _ in self._keys.get(plain(entity.label), ())] if self._keys else []

    def in_text(self, text: str) -> Iterator[str]:
        written = words(text) if self._keys else []
        lowered = [word.lower() for word in written]
        for at in (at for at, word in enumerate(lowered) if word in self._starts):
            for end in range(at + 1, at + 1 + MAX_WORDS):
                named = self._keys.get(" ".join(lowered[at:end]), ())
                yield from (
                    key for key, capital in named if not (capital and written[at].islower())
                )


def derive(row: Row, names: Names) -> list[Link]:
    """One link to each target, the strongest first."""
    links = [Link(old, SUPERSESSION) for old in row.get("supersedes", ()) if "content" in row]
    if "content" not in row or row["status"] in LIVE_STATUSES:
        text = entities.prose(_text(row))
        for label, entity in (*_declared(row), *_mentioned(row, text)):
            # A stored node takes the place of the entity of the same name.
            stored = [Link(key, label) for key in names.standing_for(entity)]
            links += stored or [Link(entity.key, label, entity)]
        links += [Link(key, MENTION) for key in (*names.in_text(text), *_RECORD_ID.findall(text))]
        links += _authorship(row)
    first: dict[str, Link] = {}
    for link in links:
        first.setdefault(link.target, link)
    return list(first.values())


def _text(row: Row) -> str:
    return f"{row.get('title', '')}\n{row['content']}" if "content" in row else row["description"]


def _declared(row: Row) -> Iterator[tuple[str, Entity]]:
    if "content" not in row:
        return
    yield from (("tagged", entities.tag(each)) for each in row["tags"])
    yield from (("concerns", entities.path(each)) for each in row["paths"])
    for ref in row["sourceRefs"]:
        if ref.get("path"):
            yield "cites", entities.path(ref["path"])
        if ref.get("url"):
            yield "cites", entities.url(ref["url"])
        yield from (("cites", each) for each in entities.documents(ref.get("sourceId", "")))


def _mentioned(row: Row, text: str) -> Iterator[tuple[str, Entity]]:
    source = next((ref["path"] for ref in row.get("sourceRefs", ()) if "path" in ref), "")
    named = Counter(entities.entities(_RECORD_ID.sub(" ", text), posixpath.dirname(source)))
    return ((MENTION, entity) for entity, _ in named.most_common(_MAX_MENTIONS))


def _authorship(row: Row) -> list[Link]:
    if not row.get("author"):
        return []
    key, name = person(row["author"])
    return [Link(key, AUTHORSHIP, Entity(key, name, "user"))]
