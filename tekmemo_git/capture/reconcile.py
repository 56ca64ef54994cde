"""The one step that brings captured records into line with history.

It reads only git, never a hook's input, so it makes up for hooks that were skipped, and running
it again changes nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from tekmemo_git.capture.commits import commits_by_id
from tekmemo_git.capture.marks import reads_every_commit
from tekmemo_git.capture.progress import Progress, write_progress
from tekmemo_git.capture.survey import Survey
from tekmemo_git.errors import MemoError
from tekmemo_git.locks import held
from tekmemo_git.rows import Row
from tekmemo_git.terminal import notice
from tekmemo_git.values import Commit
from tekmemo_git.workspace import Workspace, self_healing

Carrier = tuple[Commit, list[Mapping[str, Any]]]  # A commit, and the record inputs in it.


@self_healing
def reconcile(workspace: Workspace, pushed: Sequence[str] = ()) -> list[Row]:
    """Capture, retie, share, activate and retire. Gives the records that it created.

    `pushed` are commits on their way to the memory remote.
    """
    repo = workspace.repo
    with held(repo.state_dir / "capture.lock", workspace.patience):
        survey = Survey(repo, reads_every_commit(repo, workspace.plugins), pushed)
        gone = survey.dropped | survey.abandoned
        commits = [
            c for c in {**survey.before.waiting, **dict.fromkeys(survey.arrived)} if c not in gone
        ]
        carriers = list(_carriers(workspace, commits))
        standings = survey.standings([commit.id for commit, _ in carriers])
        moved = {c for c, standing in standings.items() if standing != survey.before.waiting.get(c)}
        created = []
        if moved or gone or survey.unmerged:
            from tekmemo_git.capture.settle import Settlement

            with workspace.change("capture", "system") as change:
                settlement = Settlement(change, survey)
                for commit, inputs in carriers:
                    settlement.take(commit, inputs, standings[commit.id], commit.id in moved)
                created = settlement.finish()
        waiting = {commit: standing for commit, standing in standings.items() if not all(standing)}
        write_progress(repo, Progress(survey.local, survey.default, waiting))
    return created


def _carriers(workspace: Workspace, ids: Sequence[str]) -> Iterator[Carrier]:
    for commit in commits_by_id(workspace.repo, ids):
        try:
            answers = workspace.plugins.each("memo_capture", commit=commit)
        except MemoError as error:
            notice(f"nothing is recorded from commit {commit.id[:10]}: {error}")
            continue
        if inputs := [each for answer in answers for each in _inputs(answer)]:
            yield commit, inputs


def _inputs(answer: object) -> list[Mapping[str, Any]]:
    items: list[Any] = list(answer) if isinstance(answer, Iterable) else [answer]
    if all(isinstance(item, Mapping) for item in items):
        return items
    notice("skipped a capture plugin that gave something other than a list of record inputs")
    return []
