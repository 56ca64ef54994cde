"""The one step that brings captured records into line with history.

It reads only git, never a hook's input, so it makes up for hooks that were skipped, and running
it again changes nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from tekmemo_git.git.branches import Standing
from tekmemo_git.git.history import commits_by_id
from tekmemo_git.git.locks import file_lock
from tekmemo_git.ingestion.progress import Progress, write_progress
from tekmemo_git.ingestion.shim_state import reads_every_commit
from tekmemo_git.ingestion.survey import Survey
from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.rows import Row
from tekmemo_git.model.values import Commit
from tekmemo_git.plugins.manager import Plugins
from tekmemo_git.records.workspace import Workspace, retry_on_damage
from tekmemo_git.system.terminal import notice

Carrier = tuple[Commit, list[Mapping[str, Any]]]  # A commit, and the record inputs in it.


@retry_on_damage
def reconcile(workspace: Workspace, pushed: Sequence[str] = ()) -> list[Row]:
    """Capture, retie, share, activate and retire. Gives the records that it created.

    `pushed` are commits on their way to the memory remote.
    """
    repo = workspace.repo
    with file_lock(repo.state_dir / "capture.lock", workspace.lock_timeout):
        survey = Survey(repo, reads_every_commit(repo, workspace.plugins), pushed)
        carriers = list(_carriers(workspace, survey))
        standings = survey.standings([commit.id for commit, _ in carriers])
        created = _settle(workspace, survey, carriers, standings)
        waiting = {commit: standing for commit, standing in standings.items() if not all(standing)}
        write_progress(repo, Progress(survey.local, survey.default, waiting))
    return created


def statements_in(plugins: Plugins, commit: Commit) -> list[Mapping[str, Any]]:
    """The record inputs that the capture hooks find. One that misbehaves is named and skipped."""
    try:
        answers = plugins.each("memo_capture", commit=commit)
    except MemoError as error:
        notice(f"nothing is recorded from commit {commit.id[:10]}: {error}")
        return []
    return [each for answer in answers for each in _inputs(answer)]


def _carriers(workspace: Workspace, survey: Survey) -> Iterator[Carrier]:
    """The live commits that are new or still waiting, and that say something."""
    candidates = dict.fromkeys([*survey.before.waiting, *survey.arrived])
    for commit in commits_by_id(workspace.repo, [c for c in candidates if c not in survey.gone]):
        if inputs := statements_in(workspace.plugins, commit):
            yield commit, inputs


def _settle(
    workspace: Workspace, survey: Survey, carriers: list[Carrier], standings: dict[str, Standing]
) -> list[Row]:
    moved = {c for c, standing in standings.items() if standing != survey.before.waiting.get(c)}
    if not (moved or survey.gone or survey.unmerged):
        return []
    from tekmemo_git.ingestion.settle import Settlement

    with workspace.change("capture", "system") as change:
        settlement = Settlement(change, survey)
        for commit, inputs in carriers:
            settlement.take(commit, inputs, standings[commit.id], commit.id in moved)
        return settlement.finish()


def _inputs(answer: object) -> list[Mapping[str, Any]]:
    items: list[Any] = list(answer) if isinstance(answer, Iterable) else [answer]
    if all(isinstance(item, Mapping) for item in items):
        return items
    notice("skipped a capture plugin that gave something other than a list of record inputs")
    return []
