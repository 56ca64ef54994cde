"""Extracting and writing. A dry run takes the same path, and stops short of the commit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from tekmemo_git.gate.engine import REDACTED, Gate
from tekmemo_git.ingestion.prose.extract import extract
from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.rows import Row, compact_json
from tekmemo_git.model.values import ImportItem
from tekmemo_git.records.change import Change
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.records.write import capture, save, supersede
from tekmemo_git.transfer.records import RecordImport


class Candidate(NamedTuple):
    """`where` names its origin in messages, which never repeat its text."""

    record: Row
    where: str
    pending: bool = False


class _Rehearsed(Exception):
    """Leaves a change without committing it."""


class Recorder:
    def __init__(self, workspace: Workspace, reason: str, dry_run: bool) -> None:
        self._workspace, self._reason, self._dry_run = workspace, reason, dry_run
        self._gate = Gate.for_repo(workspace.repo, workspace.plugins)
        self._settings = workspace.repo.memo_settings
        self._results: dict[str, Row] = {}
        self._dropped: list[str] = []

    def statements(self, text: str, where: str, author: str = "") -> list[Row]:
        """Secrets are taken out first, since an extractor may send the text away."""
        workspace, shown = self._workspace, self._gate.redact(text)
        found = extract(shown, workspace.plugins, self._settings, author=author)
        clean = [each for each in found if shown == text or REDACTED not in compact_json(each)]
        if clean != found:
            self._dropped.append(f"{where}: it holds a secret; rotate that")
        return clean

    def write(self, candidates: Sequence[Candidate]) -> None:
        """Make one commit of these. One that is refused, as for a secret, is only noted."""
        with self._change() as change:
            for candidate in candidates:
                with self.noting_refusal(candidate.where):
                    self._note(change, *_capture(change, candidate))

    def mirror(self, items: Sequence[ImportItem]) -> None:
        """The same for records that follow a file, and change when it does."""
        with self._change() as change:
            records = RecordImport(change, [])
            for item in items:
                with self.noting_refusal(item.where):
                    if item.type == "invalid":
                        raise MemoError(item.value)
                    if (outcome := records.write(item)) in ("created", "updated"):
                        self._note(change, change.record(item.value["id"]), outcome == "created")
            records.settle_supersession()

    def withdraw(self, keys: Sequence[str], **fields: object) -> None:
        with self._change() as change:
            for record in filter(None, map(change.record, keys)):
                withdrawn = {**record, **fields, "status": "withdrawn"}
                self._note(change, save(change, record, withdrawn), False)

    def outcome(self) -> Row:
        """The records as they now are, each with whether it is new, and why any was `dropped`."""
        results = list(self._results.values())
        created = sum(each["created"] for each in results)
        return {"results": results, "created": created, "dropped": self._dropped}

    @contextmanager
    def _change(self) -> Iterator[Change]:
        with suppress(_Rehearsed), self._workspace.change(self._reason, "system") as change:
            yield change
            if self._dry_run:
                raise _Rehearsed

    @contextmanager
    def noting_refusal(self, where: str) -> Iterator[None]:
        try:
            yield
        except MemoError as error:
            self._dropped.append(f"{where}: {error}")

    def _note(self, change: Change, record: Row | None, created: bool) -> None:
        if record:
            created |= self._results.get(record["id"], {}).get("created", False)
            pending = {"pending": True} if change.draft_of(record["id"]) is change.pending else {}
            self._results[record["id"]] = {**record, **pending, "created": created}


def _capture(change: Change, candidate: Candidate) -> tuple[Row | None, bool]:
    """A record that was proposed on a branch comes into force once its commit is merged."""
    record, created = capture(change, candidate.record, candidate.pending)
    if record and (record["status"], candidate.record.get("status")) == ("proposed", "active"):
        record = save(change, record, {**record, "status": "active"})
        supersede(change, record)
    return record, created
