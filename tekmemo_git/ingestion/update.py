"""The one step that brings memory into line with history, at every hook and sync.

It reads only git, never a hook's input, so it makes up for hooks that were skipped, and running
it again changes nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from tekmemo_git.git.history import ancestors_among, present
from tekmemo_git.git.locks import file_lock
from tekmemo_git.ingestion.history import HistoryChanges
from tekmemo_git.ingestion.news import CommitNews, cited_by_proposals
from tekmemo_git.ingestion.progress import write_progress
from tekmemo_git.ingestion.shim_state import reads_every_commit
from tekmemo_git.model.rows import RecordRow
from tekmemo_git.records.repair import repair_statuses
from tekmemo_git.records.workspace import Workspace, retry_on_damage
from tekmemo_git.system.terminal import notice


@retry_on_damage
def update(
    workspace: Workspace,
    pushing: Mapping[str, str] | None = None,
    on_remote: Mapping[str, str] | None = None,
) -> list[RecordRow]:
    """Gives the records that it created. `HistoryChanges` explains the arguments."""
    repo = workspace.repo
    with file_lock(repo.state_dir / "capture.lock", workspace.lock_timeout):
        every_commit = reads_every_commit(repo, workspace.plugins)
        news = CommitNews(workspace, HistoryChanges(repo, every_commit, pushing or {}, on_remote))
        created = []
        if news.is_due():
            from tekmemo_git.ingestion.apply import apply_news

            created = apply_news(workspace, news)
        write_progress(repo, news.progress())
    for problem in news.texts.problems():
        notice(f"a statement is not recorded from {problem}")
    repair_statuses(workspace)
    return created


@retry_on_damage
def awaits_remote_branches(workspace: Workspace, deleting: Iterable[str] | None = None) -> bool:
    """Whether a branch there, or the deletion of these tips, could change a record."""
    proposed, abandoned = cited_by_proposals(workspace.index())
    if deleting is not None:
        return bool(ancestors_among(workspace.repo, proposed, deleting))
    return bool(present(workspace.repo, proposed | abandoned))
