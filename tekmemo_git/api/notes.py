"""`memo.notes`: records."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, TypedDict, Unpack

from pydantic.alias_generators import to_camel

from tekmemo_git.api.results import Record, WriteResult
from tekmemo_git.index.filters import Filters
from tekmemo_git.model.encoding import timestamp
from tekmemo_git.model.errors import UsageError
from tekmemo_git.model.inputs import RecordInput, SourceRef
from tekmemo_git.model.times import parse_time
from tekmemo_git.records import edit, read, write
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.search.filters import checked_filters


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
    kind: str | Sequence[str] | None
    tags: Sequence[str] | None
    paths: Sequence[str] | None
    since: datetime | str | None
    where: Mapping[str, Any] | None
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
    since, where = given.get("since"), given.get("where") or {}
    if not (isinstance(where, Mapping) and isinstance(since, datetime | str | None)):
        raise UsageError("since takes a datetime, and where a mapping")
    return checked_filters(
        workspace,
        given.get("kind"),
        given.get("tags"),
        given.get("paths"),
        since=since and (parse_time(since) if isinstance(since, str) else timestamp(since)),
        where=[(str(path), value) for path, value in where.items()],
        all=bool(given.get("all")),
    )


def _json_names(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {to_camel(name): value for name, value in fields.items()}
