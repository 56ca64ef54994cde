"""Recording in several commits, as `backfill` and `ingest` do. A dry run stops short of each."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TypedDict

from tekmemo_git.ingestion.recorder import Recorder
from tekmemo_git.ingestion.statements import Reader
from tekmemo_git.model.rows import RecordRow
from tekmemo_git.records.workspace import Workspace


class Recorded(TypedDict):
    results: list[RecordRow]
    created: int
    dropped: list[str]


class _DryRun(Exception):
    """Leaves a change without committing it."""


class Batches:
    def __init__(self, workspace: Workspace, reason: str, dry_run: bool) -> None:
        self._workspace, self._reason, self._dry_run = workspace, reason, dry_run
        self._results: dict[str, RecordRow] = {}
        self.reader = Reader(workspace)

    @contextmanager
    def recording(self) -> Iterator[Recorder]:
        with suppress(_DryRun), self._workspace.change(self._reason, "system") as change:
            recorder = Recorder(change, self.reader)
            yield recorder
            for record in recorder.results:
                earlier = self._results.get(record["id"], record)
                self._results[record["id"]] = record | {"created": earlier["created"]}
            if self._dry_run:
                raise _DryRun

    def outcome(self) -> Recorded:
        results = list(self._results.values())
        created = sum(each["created"] for each in results)
        return {"results": results, "created": created, "dropped": self.reader.dropped}
