"""The model's pass over memory: ask with no lock held, then store each answer as one commit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tekmemo_git.enrich import subjects
from tekmemo_git.enrich.reply import checked
from tekmemo_git.enrich.storing import Storing
from tekmemo_git.graph.lookup import find
from tekmemo_git.model.errors import MemoError, NotFoundError
from tekmemo_git.model.rows import Json, NodeRow, RecordOrNode, key_of
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.store.tables import NODES, NOTES

_NO_MODEL = (
    "no language model is set up; name yours with `git config memo.llm.url URL` "
    "and `git config memo.llm.model NAME`"
)


def enrich(
    workspace: Workspace, typed: Sequence[str] = (), limit: int | None = None
) -> Iterator[Json]:
    """Yields `{id, status}` for each of `typed`, or else for all that is waiting.

    A bad reply fails its own subject. Trouble with the endpoint raises, and ends the run.
    """
    _require_enricher(workspace)
    keys = [key_of(find(workspace, each)) for each in typed] or subjects.waiting(workspace)
    for key in list(dict.fromkeys(keys))[:limit]:
        yield {"id": key, **_enrich_one(workspace, key)}


def _require_enricher(workspace: Workspace) -> None:
    """Our own plugin is always installed, and idle until it has an endpoint."""
    others = set(workspace.plugins.implementing("memo_enrich")) - {"llm"}
    if not (others or workspace.repo.setting("memo.llm.url")):
        raise MemoError(_NO_MODEL)


def _enrich_one(workspace: Workspace, key: str) -> Json:
    try:
        row = find(workspace, key)
    except NotFoundError:
        return _skipped("it is forgotten")
    if reason := subjects.reason_to_skip(row):
        return _skipped(reason)
    known = subjects.known_nodes(workspace, row)
    told = subjects.subject(workspace, row, known)
    settings = workspace.repo.memo_settings
    reply = workspace.plugins.first("memo_enrich", subject=told, settings=settings)
    if reply is None:
        return _skipped("no plugin has anything to add")
    try:
        return _store(workspace, row, told, known, checked(reply))
    except MemoError as error:
        return {"status": "failed", "reason": str(error)}


def _store(
    workspace: Workspace, asked: RecordOrNode, told: Json, known: list[NodeRow], reply: Json
) -> Json:
    with workspace.change("enrich", "system") as change:
        row = (
            change.shared.get(NODES, asked["key"])
            if "key" in asked
            else change.shared.get(NOTES, asked["id"])
        )
        if row is None or subjects.fingerprint(row) != subjects.fingerprint(asked):
            return _skipped("it changed while the model was at work")
        if reason := subjects.reason_to_skip(row):
            return _skipped(reason)
        return {"status": "enriched", **Storing(change, row, told, known).store(reply)}


def _skipped(reason: str) -> Json:
    return {"status": "skipped", "reason": reason}
