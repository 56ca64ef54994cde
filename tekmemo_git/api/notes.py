"""`memo.notes`: records."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, TypedDict, Unpack

from pydantic.alias_generators import to_camel

from tekmemo_git.api.results import Record, WriteResult
from tekmemo_git.model.inputs import RecordInput, SourceRef
from tekmemo_git.model.rows import timestamp
from tekmemo_git.records import edit, read, write
from tekmemo_git.records.filters import Filters
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.search.filters import known_kind


class RecordFields(TypedDict, total=False):
    kind: str | None
    title: str | None
    tags: Sequence[str] | None
    source: str | None
    source_refs: Sequence[SourceRef | Mapping[str, Any]] | None
    confidence: float | None
    tier: str | None
    metadata: Mapping[str, Any] | None
    paths: Sequence[str] | None
    supersedes: Sequence[str] | None
    status: str | None


class FilterFields(TypedDict, total=False):
    kind: str
    tags: Sequence[str]
    paths: Sequence[str]
    since: datetime
    where: Mapping[str, Any]
    all: bool


class Notes:
    """Paths are from the top of the repository. An id may be any unique start of one."""

    def __init__(self, workspace: Callable[[], Workspace]) -> None:
        self._workspace = workspace

    def record(
        self,
        content: str | RecordInput | Mapping[str, Any],
        *,
        id: str | None = None,
        **fields: Unpack[RecordFields],
    ) -> WriteResult:
        """Remember a text with its fields, or a whole record input."""
        if isinstance(content, RecordInput):
            content = content.model_dump(exclude_unset=True)
        given = content if isinstance(content, Mapping) else {"content": content}
        data = _json_names({**given, **fields, **({} if id is None else {"id": id})})
        return WriteResult.model_validate(write.remember(self._workspace(), data))

    def get(self, id: str) -> Record:
        return Record.model_validate(read.get_record(self._workspace(), id))

    def list(self, *, limit: int | None = None, **filters: Unpack[FilterFields]) -> list[Record]:
        """Newest first: active and proposed records, or with `all` every one."""
        rows = read.list_records(self._workspace(), as_filters(self._workspace(), filters), limit)
        return [Record.model_validate(row) for row in rows]

    def edit(
        self, id: str, *, content: str | None = None, **fields: Unpack[RecordFields]
    ) -> Record:
        """Replace the given fields. None clears one."""
        changes = _json_names({**fields, **({} if content is None else {"content": content})})
        return Record.model_validate(edit.edit(self._workspace(), id, changes))

    def forget(self, id: str) -> None:
        edit.forget(self._workspace(), id)


def as_filters(workspace: Workspace, given: FilterFields) -> Filters:
    if unknown := given.keys() - FilterFields.__annotations__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    return Filters(
        kinds=[known_kind(workspace, given["kind"])] if "kind" in given else (),
        tags=given.get("tags", ()),
        paths=given.get("paths", ()),
        since=timestamp(given["since"]) if "since" in given else None,
        where=list(given.get("where", {}).items()),
        all=given.get("all", False),
    )


def _json_names(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {to_camel(name): value for name, value in fields.items()}
