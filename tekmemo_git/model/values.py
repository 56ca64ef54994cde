"""Commits and reverts, and what an importer gives."""

from typing import Any, Literal, NamedTuple


class Commit(NamedTuple):
    id: str
    message: str
    author: str  # Name <email>
    date: str  # ISO 8601
    paths: tuple[str, ...]


class Revert(NamedTuple):
    commit: str
    target: str


class ImportItem(NamedTuple):
    """One thing that an importer read. `where` is a `file:line` for messages.

    `value` is a mapping in the JSON shape of its type. It is text for `core`, for `invalid`
    (what is wrong with the row) and for `notice` (something that the user should know).
    With `update`, a record replaces the stored one of the same id instead of yielding to it.
    """

    type: Literal[
        "record", "node", "edge", "node_type", "event", "tombstone", "core", "invalid", "notice"
    ]
    value: Any
    where: str = ""
    update: bool = False
