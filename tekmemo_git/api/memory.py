"""`Memory`, where every use of the Python API starts."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Unpack

from tekmemo_git.api.graph import Edges, Nodes
from tekmemo_git.api.notes import FilterFields, Notes, as_filters
from tekmemo_git.api.results import AskResult, Event, RecallResult, Record
from tekmemo_git.evidence.places import Place, parse_place
from tekmemo_git.records import edit, read
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.search.ask.answer import DEFAULT_LIMIT, Asked, Asker
from tekmemo_git.search.briefing.entries import DEFAULT_BUDGET
from tekmemo_git.search.briefing.page import briefing
from tekmemo_git.search.filters import from_root
from tekmemo_git.search.recall.search import Search
from tekmemo_git.search.why.explain import records_at
from tekmemo_git.transfer.exporting import export
from tekmemo_git.transfer.importing import import_path


class Memory:
    """The memory of the git repository that holds `path`, whatever `GIT_DIR` says.

    It may be kept open and shared between threads: each call sees memory as it then is.
    Anything refused raises `MemoError`, and changes nothing.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self._local = threading.local()
        self._path = (
            None if path is None and "GIT_DIR" in os.environ else Path(path or ".").resolve()
        )
        self.root: Path = self._workspace().repo.root
        self.notes = Notes(self._workspace)
        self.nodes = Nodes(self._workspace)
        self.edges = Edges(self._workspace)

    def ask(
        self,
        question: str,
        *,
        limit: int = DEFAULT_LIMIT,
        paths: Sequence[str] = (),
        at: str | None = None,
    ) -> AskResult:
        """Search records and evidence together. `at` is the `PATH:LINE` that is asked about."""
        repo, within = self._workspace().repo, from_root(self._workspace(), paths)
        place = parse_place(repo, str(repo.root / at)) if at else None
        answer = self._asker().ask(Asked(question, limit, within, place))
        return AskResult.model_validate(answer._asdict())

    def recall(
        self,
        query: str,
        *,
        limit: int = 10,
        mode: Literal["hybrid", "lexical", "semantic"] = "hybrid",
        regex: bool = False,
        **filters: Unpack[FilterFields],
    ) -> RecallResult:
        found = self._search().recall(
            query, as_filters(self._workspace(), filters), limit, mode, regex
        )
        return RecallResult.model_validate(found)

    def why(self, path: str, line: int | None = None) -> list[Record]:
        [path] = from_root(self._workspace(), path)
        found = records_at(self._workspace(), Place(path, line, line))
        return [Record.model_validate(row) for row in found]

    def context(
        self, query: str = "", *, paths: Sequence[str] = (), budget: int = DEFAULT_BUDGET
    ) -> str:
        """A briefing for a coding agent, of at most `budget` tokens."""
        return str(
            briefing(self._workspace(), query, from_root(self._workspace(), paths), budget)["text"]
        )

    def log(self, id: str | None = None, *, limit: int | None = None) -> list[Event]:
        events = read.ledger(self._workspace(), id, limit=limit)
        return [Event.model_validate(event) for event in events]

    def core(self) -> str:
        return read.read_core(self._workspace())

    def set_core(self, text: str) -> None:
        edit.set_core(self._workspace(), text)

    def import_from(
        self, path: str | os.PathLike[str], *, format: str | None = None, skip_invalid: bool = False
    ) -> dict[str, Any]:
        """Gives what `git memo import --json` prints."""
        return import_path(self._workspace(), Path(path), format, skip_invalid)

    def export_to(self, folder: str | os.PathLike[str]) -> dict[str, Any]:
        """Gives what `git memo export --json` prints."""
        return export(self._workspace(), Path(folder))

    def status(self) -> dict[str, Any]:
        """Gives what `git memo status --json` prints."""
        from tekmemo_git.views.status import status

        return status(self._workspace())

    def sync(self) -> dict[str, Any]:
        """Gives what `git memo sync --json` prints."""
        from tekmemo_git.sync.clone import sync_clone

        return dict(sync_clone(self._workspace()))

    def _workspace(self) -> Workspace:
        return self._search().workspace

    def _search(self) -> Search:
        return self._asker().search

    def _asker(self) -> Asker:
        # A thread has its own connections to the indexes, and queues for locks like a process.
        if not hasattr(self._local, "asker"):
            self._local.asker = Asker(Search(Workspace(self._path)))
        asker: Asker = self._local.asker
        asker.search.workspace.reload()
        return asker
