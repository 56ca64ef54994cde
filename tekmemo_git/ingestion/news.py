"""Which of the commits that memory depends on have moved, and how. Nothing here writes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property

from tekmemo_git.git.branches import CommitState
from tekmemo_git.git.history import changed_paths, present
from tekmemo_git.git.reverts import reverts_in, undone
from tekmemo_git.index.index import Index
from tekmemo_git.ingestion.adr_paths import is_adr
from tekmemo_git.ingestion.commit_texts import CommitTexts
from tekmemo_git.ingestion.history import HistoryChanges
from tekmemo_git.ingestion.progress import Progress
from tekmemo_git.model.encoding import union
from tekmemo_git.model.rows import CAPTURED, commits_of, is_inferred
from tekmemo_git.model.values import Revert
from tekmemo_git.records.lifecycle import REASON, facts_of
from tekmemo_git.records.workspace import Workspace

_MOST_SQUASHES = 500


class CommitNews:
    """A commit is watched while it says something, or a proposal cites it, until it is settled.

    `moved` are those that are new or have come further, and `ended` those that count no longer.
    """

    def __init__(self, workspace: Workspace, history: HistoryChanges) -> None:
        self._repo, self._index, before = workspace.repo, workspace.index(), history.before
        self.history, self.texts = history, CommitTexts(workspace)
        saying, reverts = self._read_arrivals()
        adr_commits = history.arrived_adr_commits()
        proposed, was_abandoned = cited_by_proposals(self._index)
        watched = dict.fromkeys([*before.waiting, *saying, *adr_commits, *proposed, *was_abandoned])
        alive = present(self._repo, watched) - history.dropped
        self.states = history.states([each for each in watched if each in alive])
        self.reverts = [each for each in union([*before.reverts], reverts) if each.commit in alive]
        self.adr_commits = [c for c in union([*before.adr_commits], adr_commits) if c in alive]

        pruned = before.waiting.keys() - alive - history.dropped
        self.abandoned = history.abandoned(self.states, was_abandoned) - {*saying} | pruned
        self._keep_pushed()
        # A revert on the same branch takes a statement back as an amend does.
        cancelled = _cancelled(self.reverts, self.states)
        was_cancelled = _cancelled(before.reverts, before.waiting)
        self.dropped = history.dropped | (cancelled - was_cancelled)
        self.ended = self.dropped | cancelled | self.abandoned
        self.lost = self.dropped | (self.abandoned - was_abandoned) | history.unmerged

        new = {*saying, *adr_commits, *was_cancelled, *was_abandoned}
        self.moved = [
            commit
            for commit, state in self.states.items()
            if commit not in self.ended
            and (commit in new or state != before.waiting.get(commit, state))
        ]
        self.squashes = self._find_squashes()

    def was_merged(self, commit: str) -> bool:
        """For one that is `lost`: whether this clone's default branch had it."""
        before = self.history.before.waiting.get(commit)
        return before.is_merged if before else commit in self.lost - self.abandoned

    @cached_property
    def dropped_adrs(self) -> set[str]:
        """The files of settled commits that a rewrite has taken away."""
        gone = self.lost - self.abandoned - self.history.before.waiting.keys()
        changed = changed_paths(self._repo, list(gone)) if gone else {}
        return {name for paths in changed.values() for name in paths if is_adr(name)}

    def has_adr_news(self) -> bool:
        watched = {*self.history.before.adr_commits, *self.adr_commits}
        return not watched.isdisjoint([*self.moved, *self.lost]) or bool(self.dropped_adrs)

    def is_due(self) -> bool:
        """Whether there may be anything to write, which is much slower than asking."""
        if self.moved or self.squashes or self.has_adr_news():
            return True
        reverts = {each.commit for each in self.history.before.reverts}
        return bool(self.lost) and bool(reverts & self.lost or self._index.citing(*self.lost))

    def progress(self) -> Progress:
        history, states = self.history, self.states
        waiting = {c: states[c] for c in states if not all(states[c]) and c not in self.abandoned}
        reverts = [each for each in self.reverts if each.commit in waiting]
        adr_commits = [each for each in self.adr_commits if each in waiting]
        tips = history.tips_after([c for c in states if not states[c].is_merged])
        details = (reverts, adr_commits, tips, history.in_review)
        return Progress(history.local, history.default, waiting, *details)

    def _read_arrivals(self) -> tuple[list[str], list[Revert]]:
        """The new commits that state or revert something, and their reverts."""
        arrived = [
            each for each in self.history.arrived() if each not in self.history.before.waiting
        ]
        commits = self.texts.commits(arrived)
        reverts = [revert for commit in commits for revert in reverts_in(self._repo, commit)]
        reverting = {each.commit for each in reverts}
        return [c for c in arrived if self.texts.statements(c) or c in reverting], reverts

    def _keep_pushed(self) -> None:
        """A push may not have ended yet, or this clone may not fetch the branch that it made."""
        for commit, state in self.states.items():
            if self.history.before.waiting.get(commit, state).is_pushed and not state.is_merged:
                self.states[commit] = state._replace(is_pushed=True)

    def _find_squashes(self) -> dict[str, str]:
        """Each commit whose change has just been merged without it, with the one that did that."""
        history = self.history
        unmerged = [
            c for c, state in self.states.items() if not (state.is_merged or c in self.dropped)
        ]
        found = self._index.citing(*unmerged, *history.dropped)
        cited = {commit for record in found for commit in commits_of(record)}
        # Its branch may have been reset after the merge. Or it is a squash, and has been rebased.
        rewritten = [
            commit
            for commit in present(self._repo, cited & history.dropped)
            if not (self.was_merged(commit) and self.texts.statements(commit))
        ]
        sources = [commit for commit in unmerged if commit in cited] + rewritten
        merged = sources and history.newly_merged("--no-merges", f"--max-count={_MOST_SQUASHES}")
        if not merged:
            return {}
        from tekmemo_git.ingestion.squashes import find_squashes

        squashes = find_squashes(self._repo, sources, merged, history.tips_after(sources))
        self.states |= history.states({*squashes.values()} - self.states.keys())
        return squashes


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
