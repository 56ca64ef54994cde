"""What memory has to say about a commit that is being made."""

from __future__ import annotations

from subprocess import TimeoutExpired

from tekmemo_git.git.jobs import start
from tekmemo_git.hooks.background import is_nearly_indexed
from tekmemo_git.hooks.failures import LOCK_TIMEOUT, warn_on_failure
from tekmemo_git.model.errors import NotFoundError, UsageError
from tekmemo_git.model.labels import headline
from tekmemo_git.model.rows import RecordRow, is_inferred
from tekmemo_git.records.workspace import Workspace, retry_on_damage
from tekmemo_git.system.terminal import counted, notice

_MOST_SHOWN = 3
_WIDTH = 200
_RENAMES_SECONDS = 1.0


def remind(workspace: Workspace, paths: list[str]) -> None:
    with warn_on_failure("constraints were not looked up"):
        if not is_nearly_indexed(workspace):
            start(workspace.repo, "warm")
            return
        try:
            found = constraints_on(workspace, paths)
        except TimeoutExpired:
            start(workspace.repo, "warm")
            return
        for record in found[:_MOST_SHOWN]:
            notice(f"constraint: {constraint_line(record)}")
        if more := len(found[_MOST_SHOWN:]):
            notice(f"and {counted(more, 'more constraint')}; see `git memo why PATH`")


def constraint_line(record: RecordRow, width: int = _WIDTH) -> str:
    origin = record.get("origin")
    notes = (record["id"], f"from {origin}" if origin else "", record.get("later"))
    return f"{headline(record, width)} ({'; '.join(filter(None, notes))})"


@retry_on_damage
def constraints_on(workspace: Workspace, paths: list[str]) -> list[RecordRow]:
    if not workspace.index().has_records(["constraint"]):
        return []
    view = workspace.view(timeout=_RENAMES_SECONDS)
    found = view.records(["constraint"], ["active"], view.docs_for_paths(paths))
    # What was only inferred from prose is not worth interrupting for.
    return [each for each in found if each["tier"] == "durable" and not is_inferred(each)]


def warn_of_unknown(ids: list[str]) -> None:
    """The record may be a teammate's that has not been fetched, so the commit goes on."""
    with warn_on_failure("`Supersedes:` was not checked"):
        workspace = Workspace(lock_timeout=LOCK_TIMEOUT)
        for typed in ids if is_nearly_indexed(workspace) else ():
            try:
                workspace.index().resolve(typed)
            except (NotFoundError, UsageError) as error:
                notice(f"`Supersedes:` will retire nothing: {error}")
