"""What has happened to history since capture last looked. Nothing here touches memory."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property

from tekmemo_git.git.branches import (
    REMOTE,
    Standing,
    default_branches,
    local_tips,
    published_tips,
    standings,
    was_rewritten,
)
from tekmemo_git.git.history import reachable
from tekmemo_git.git.repo import Repo
from tekmemo_git.ingestion.progress import first_progress, read_progress
from tekmemo_git.ingestion.shim_state import STATEMENT_PATTERN

_FIRST_LOOK = 200


class Survey:
    """`pushed` are tips on their way to the memory remote."""

    def __init__(self, repo: Repo, every_commit: bool, pushed: Sequence[str]) -> None:
        self.repo, self._pushed = repo, pushed
        self.local, self.default = local_tips(repo), default_branches(repo)
        self._tips = self.local | self.default
        progress = read_progress(repo)
        self.before = progress or first_progress(repo.refs(REMOTE))
        self._limit = () if progress else (f"--max-count={_FIRST_LOOK}",)
        self._filter = () if every_commit else ("-i", "-E", f"--grep={STATEMENT_PATTERN}")

    @cached_property
    def arrived(self) -> list[str]:
        """Commits that are new to the local branches or to the default one, oldest first."""
        seen = self.before.local.values()
        merged = self._between(self.default.values(), self.before.default.values() or seen)
        local = self._between([*self.local.values(), *self._pushed], seen)
        return list(dict.fromkeys(merged + local))

    @cached_property
    def dropped(self) -> set[str]:
        """Commits that a rewrite took off a branch, and that no other branch holds."""
        before = self.before.local | self.before.default
        moved = [
            tip for ref, tip in before.items() if ref in self._tips and ref.startswith("refs/")
        ]
        dropped = self._between(moved, self._tips.values())
        # The remote's default branch keeps a commit alive, unless it is that branch that was
        # rewritten here and has yet to be pushed.
        for branch in self.default.keys() & self.before.local.keys():
            lost = self._between([before[branch]], self.local.values())
            dropped += lost if lost and was_rewritten(self.repo, branch, before[branch]) else []
        return set(dropped)

    @cached_property
    def gone(self) -> set[str]:
        return self.dropped | self._abandoned()

    def _abandoned(self) -> set[str]:
        """Commits of a deleted branch or a detached HEAD, which the team never had or has lost."""
        alive = [*self._tips.values(), *self._published]
        left = self._between([*self.before.waiting], alive)
        pruned = set(self.before.waiting) - set(self._present(self.before.waiting))
        return {*left, *pruned}

    @cached_property
    def unmerged(self) -> set[str]:
        """Commits that were on the default branch and are no longer."""
        moved = [tip for ref, tip in self.before.default.items() if ref in self.default]
        return set(self._between(moved, self.default.values()))

    def standings(self, commits: Collection[str]) -> dict[str, Standing]:
        return standings(self.repo, commits, self.default.values(), self._published)

    @cached_property
    def _published(self) -> list[str]:
        return [*published_tips(self.repo), *self._pushed]

    def _between(self, tips: Collection[str], without: Collection[str]) -> list[str]:
        return reachable(self.repo, tips, without, *self._filter, *self._limit)

    def _present(self, commits: Collection[str]) -> list[str]:
        return reachable(self.repo, commits, (), "--no-walk")
