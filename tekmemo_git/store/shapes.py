"""What a stored row must look like before anything relies on it.

Stored rows may come from anyone who can push, and are read where pydantic would cost too much.
A shape is a type, a set of allowed values, a test, a one-item list (each item has that shape) or
a dict of fields, where `?` marks an optional one. Fields that a shape does not name are kept.
"""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any, cast

from tekmemo_git.model.rows import KINDS, MAX_CONTENT, STATUSES, TIERS


def _time(value: Any) -> bool:
    try:
        return 1 < datetime.fromisoformat(value).year < 9999
    except (TypeError, ValueError):
        return False


def _key(value: Any) -> bool:
    return isinstance(value, str) and value != "" and value.isprintable()


def _content(value: Any) -> bool:
    return isinstance(value, str) and 0 < len(value) <= MAX_CONTENT


def _fraction(value: Any) -> bool:
    return isinstance(value, int | float) and 0 <= value <= 1


_STAMPED = {"createdAt": _time, "updatedAt?": _time, "author?": str, "generation": int}
_SOURCE_REF = {"sourceType": str, "sourceId?": str, "title?": str, "url?": str, "path?": str}

RECORD = {
    "id": _key,
    "content": _content,
    "kind": set(KINDS),
    "tier": set(TIERS),
    "tierReason": str,
    "status": set(STATUSES),
    "title?": str,
    "source?": str,
    "anchor?": str,
    "confidence?": _fraction,
    "tags": [str],
    "paths": [str],
    "supersedes": [str],
    "sourceRefs": [_SOURCE_REF],
    "metadata": dict,
    **_STAMPED,
}
NODE = {
    "key": _key,
    "description": _content,
    "node_type": str,
    "data": dict,
    "enrichment?": {"description?": str},
    **_STAMPED,
}
EDGE = {"id": _key, "label": _content, "nodes": [_key], "enrichment?": dict, **_STAMPED}
NODE_TYPE = {"name": _key, "aliases?": [str], "description?": str}
EVENT = {
    "id": _key,
    "type": str,
    "timestamp": _time,
    "actor": {"id": str},
    "summary": str,
    "metadata": dict,
}
TOMBSTONE = {"key": _key, "generation": int, "purged": bool}


class Check:
    """A shape, turned once into the tests of its fields."""

    def __init__(self, shape: dict[str, Any]) -> None:
        self._required = {spec for spec in shape if not spec.endswith("?")}
        self._tests = {spec.removesuffix("?"): _test(inner) for spec, inner in shape.items()}

    def __call__(self, row: Any) -> None:
        """Raises ValueError naming the first field that does not fit."""
        if not isinstance(row, dict):
            raise ValueError("it is not a JSON object")
        if field := self.misfit(row):
            raise ValueError(f"its {field} is {'not valid' if field in row else 'missing'}")

    def misfit(self, row: dict[str, Any]) -> str | None:
        for name, fits in self._tests.items():
            if not fits(row[name]) if name in row else name in self._required:
                return name
        return None


def _test(shape: Any) -> Callable[[Any], object]:
    if isinstance(shape, type):
        return partial(type.__instancecheck__, shape)
    if isinstance(shape, set):
        return lambda value: isinstance(value, str) and value in shape
    if isinstance(shape, list):
        fits = _test(shape[0])
        return lambda value: isinstance(value, list) and all(map(fits, value))
    if isinstance(shape, dict):
        check = Check(shape)
        return lambda value: isinstance(value, dict) and not check.misfit(value)
    return cast(Callable[[Any], object], shape)
