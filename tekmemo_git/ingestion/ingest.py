"""Recording what a text, such as meeting notes, is worth remembering for."""

from __future__ import annotations

from tekmemo_git.ingestion.recording import Candidate, Recorder
from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.rows import Row
from tekmemo_git.records.workspace import Workspace

_LONGEST_TEXT = 2_000_000


def ingest(workspace: Workspace, text: str, path: str | None = None, dry_run: bool = False) -> Row:
    """`path` is the file to name as the records' source."""
    if len(text) > _LONGEST_TEXT:
        raise MemoError(f"the text is over {_LONGEST_TEXT:,} characters; ingest it in parts")
    refs = [{"sourceType": "doc", "path": path}] if path else []
    recorder, where = Recorder(workspace, "ingest", dry_run), path or "the text"
    origin = {"source": "ingest", "sourceRefs": refs}
    recorder.write([Candidate(each | origin, where) for each in recorder.statements(text, where)])
    return recorder.outcome()
