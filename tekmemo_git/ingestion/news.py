"""Which of the commits that memory depends on have moved, and how. Nothing here writes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from tekmemo_git.git.branches import CommitState
from tekmemo_git.git.history import changed_paths, commits_by_id, present
from tekmemo_git.git.reverts import reverted_by, reverts_in, undone
from tekmemo_git.index.index import Index
from tekmemo_git.ingestion.adr_paths import is_adr
from tekmemo_git.ingestion.history import HistoryChanges
from tekmemo_git.ingestion.progress import Progress
from tekmemo_git.model.encoding import union
from tekmemo_git.model.rows import CAPTURED, commits_of, is_inferred
from tekmemo_git.model.values import Commit, Revert
from tekmemo_git.records.lifecycle import REASON, facts_of
from tekmemo_git.records.workspace import Workspace

if TYPE_CHECKING:
    from tekmemo_git.ingestion.statements import Reader, Statement

_MOST_SQUASHES = 500


class CommitNews:
    """A commit is watched while it says something, or a proposal cites it, until it is settled."""

    def __init__(self, workspace: Workspace, history: HistoryChanges) -> None:
        self._workspace, self.history = workspace, history
        self._repo, self._index, before = workspace.repo, workspace.index(), history.before
        self._statements: dict[str, list[Statement]] = {}
        arrived = [each for each in history.arrived() if each not in before.waiting]
        fresh = list(commits_by_id(self._repo, arrived))
        reverts = [revert for commit in fresh for revert in reverts_in(self._repo, commit)]
        adr_commits = history.arrived_adr_commits()
        saying = [c.id for c in fresh if self._read(c) or reverted_by(c.message)] + adr_commits
        proposed, abandoned = cited_by_proposals(self._index)
        watched = dict.fromkeys([*before.waiting, *saying, *proposed, *abandoned])
        alive = present(self._repo, watched) - history.dropped
        self.states = history.states([each for each in watched if each in alive])
        self.abandoned = history.abandoned(self.states, abandoned) - {*saying}
        self.reverts = [each for each in union([*before.reverts], reverts) if each.commit in alive]
        self.adr_commits = [c for c in union([*before.adr_commits], adr_commits) if c in alive]

        # A revert on the same branch takes a statement back as an amend does.
        cancelled = _cancelled(self.reverts, self.states)
        was_cancelled = _cancelled(before.reverts, before.waiting)
        self.dropped = history.dropped | cancelled - was_cancelled
        self.abandoned |= before.waiting.keys() - alive - history.dropped
        self.newly_abandoned = self.abandoned - abandoned
        self.ended = self.dropped | cancelled | self.abandoned
        revived = {*saying, *(was_cancelled - cancelled), *(abandoned - self.abandoned)}
        for commit, state in self.states.items():
            # Its push may not have ended, or this clone may not fetch its branch.
            if before.waiting.get(commit, state).is_pushed and not state.is_merged:
                self.states[commit] = state._replace(is_pushed=True)
        self.moved = [
            commit
            for commit, state in self.states.items()
            if commit not in self.ended
            and (commit in revived or state != before.waiting.get(commit, state))
        ]

    @cached_property
    def reader(self) -> Reader:
        from tekmemo_git.ingestion.statements import Reader

        return Reader(self._workspace)

    def statements(self, commit: str) -> list[Statement]:
        if commit not in self._statements:
            for each in commits_by_id(self._repo, list(present(self._repo, [commit]))):
                self._read(each)
        return self._statements.get(commit, [])

    @cached_property
    def lost(self) -> set[str]:
        """Commits that have just left the default branch, or every branch."""
        return self.dropped | self.newly_abandoned | self.history.unmerged

    @cached_property
    def squashes(self) -> dict[str, str]:
        """Each unmerged commit whose change has just been merged, with the commit that did it."""
        open_commits = [c for c, state in self.states.items() if not state.is_merged]
        cited = {
            c
            for record in self._index.citing(*open_commits, *self.history.dropped)
            for c in commits_of(record)
        }
        # A squash that is amended or rebased has no statement by which to find it again.
        rewritten = [c for c in cited & self.history.dropped if not self.statements(c)]
        sources = [c for c in open_commits if c in cited and c not in self.dropped] + [
            *present(self._repo, rewritten)
        ]
        merged = sources and self.history.newly_merged(
            "--no-merges", f"--max-count={_MOST_SQUASHES}"
        )
        if not merged:
            return {}
        from tekmemo_git.ingestion.squashes import find_squashes

        found = find_squashes(self._repo, sources, merged, self.history.tips_after(sources))
        self.states |= self.history.states({*found.values()} - self.states.keys())
        return found

    @cached_property
    def has_adr_news(self) -> bool:
        waited = {*self.history.before.adr_commits, *self.adr_commits}
        return not waited.isdisjoint([*self.moved, *self.lost]) or bool(self.dropped_adrs)

    @cached_property
    def dropped_adrs(self) -> set[str]:
        """The files of commits that a rewrite took off the default branch."""
        off = self.history.unmerged | self.history.dropped
        changed = changed_paths(self._repo, list(off)) if off else {}
        return {name for paths in changed.values() for name in paths if is_adr(name)}

    def is_due(self) -> bool:
        reverts = {each.commit for each in self.history.before.reverts}
        is_cited = bool(self.lost) and bool(reverts & self.lost or self._index.citing(*self.lost))
        return bool(
            self.squashes or self.moved or is_cited or self.has_adr_news or self.dropped_statements
        )

    @property
    def dropped_statements(self) -> list[str]:
        return self.reader.dropped if "reader" in self.__dict__ else []

    def progress(self) -> Progress:
        waiting = {
            c: state
            for c, state in self.states.items()
            if not all(state) and c not in self.abandoned
        }
        reverts = [each for each in self.reverts if each.commit in waiting]
        adr_commits = [each for each in self.adr_commits if each in waiting]
        tips = self.history.tips_after(
            [c for c, state in self.states.items() if not state.is_merged]
        )
        return Progress(
            self.history.local, self.history.default, waiting, reverts, adr_commits, tips
        )

    def _read(self, commit: Commit) -> list[Statement]:
        self._statements[commit.id] = self.reader.of_commit(commit)
        return self._statements[commit.id]


def cited_by_proposals(index: Index) -> tuple[set[str], set[str]]:
    """The commits of those that are open, and of those whose branch was abandoned."""
    cited: dict[str | None, set[str]] = {"unmerged": set(), "abandoned": set()}
    for record in index.records(statuses=("proposed", "withdrawn")):
        if record["metadata"].keys() & {CAPTURED, REASON} and not is_inferred(record):
            cited.get(facts_of(record).commits, set()).update(commits_of(record))
    return cited["unmerged"], cited["abandoned"] - cited["unmerged"]


def _cancelled(reverts: Iterable[Revert], states: Mapping[str, CommitState]) -> set[str]:
    unmerged = {commit for commit, state in states.items() if not state.is_merged}
    return undone(each for each in reverts if each.commit in unmerged).keys() & unmerged
