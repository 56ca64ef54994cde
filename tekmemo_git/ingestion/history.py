"""What has happened to history since the hooks last looked. Nothing here touches memory."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import cached_property

from tekmemo_git.git.branches import (
    LOCAL,
    REMOTE,
    CommitState,
    commit_states,
    default_branches,
    local_tips,
    pushed_tips,
    was_rewritten,
)
from tekmemo_git.git.history import ancestors_among, changed_paths, present, reachable
from tekmemo_git.git.remote import memory_remote
from tekmemo_git.git.repo import Repo
from tekmemo_git.ingestion.adr_paths import is_adr
from tekmemo_git.ingestion.progress import first_progress, read_progress
from tekmemo_git.ingestion.shim_state import STATEMENT_PATTERN

_FIRST_LOOK = 200
_FOR_REVIEW = ("refs/for", "refs/drafts/")


class HistoryChanges:
    """`pushing` has the tips on their way to the memory remote, by their refs there.

    `on_remote` has that remote's branches, if it was just asked. Tracking refs may be unpruned.
    """

    def __init__(
        self,
        repo: Repo,
        every_commit: bool,
        pushing: Mapping[str, str],
        on_remote: Mapping[str, str] | None,
    ) -> None:
        self.repo, self._on_remote = repo, on_remote
        self._targets, self._pushing = pushing, [*pushing.values()]
        self.local, self.default = local_tips(repo), default_branches(repo)
        self._tips = self.local | self.default
        progress = read_progress(repo)
        self.before = progress or first_progress(repo.refs(REMOTE))
        self._limit = () if progress else (f"--max-count={_FIRST_LOOK}",)
        self._filter = () if every_commit else ("-i", "-E", f"--grep={STATEMENT_PATTERN}")

    def arrived(self) -> list[str]:
        """New commits, here or on the default branch, that may say something. Oldest first."""
        return self._arrived(*self._filter)

    def arrived_adr_commits(self) -> list[str]:
        before = self.before.local | self.before.default
        if self._tips.items() <= before.items() and not self._pushing:
            return []
        known = present(self.repo, before.values())
        before = {ref: tip for ref, tip in before.items() if tip in known}
        bases = [tip for tip in (*self.before.default.values(), *before.values()) if tip in known]
        tips = {*self._tips.items(), *zip(self._pushing, self._pushing, strict=True)}
        pairs = {(tip, before.get(ref, bases[0] if bases else "")) for ref, tip in tips}
        # Comparing two trees is far quicker than matching names in every commit between them.
        changed = changed_paths(
            self.repo, [" ".join(pair).strip() for pair in pairs if len({*pair}) > 1]
        )
        names = {name for paths in changed.values() for name in paths if is_adr(name)}
        literal = [f":(top,literal){name}" for name in names]
        return self._arrived("--full-history", "--no-merges", "--", *literal) if names else []

    def newly_merged(self, *options: str) -> list[str]:
        seen = self.before.default.values() or self.before.local.values()
        return self._between(self.default.values(), seen, *options)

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
    def unmerged(self) -> set[str]:
        """Commits that were on the default branch and are no longer."""
        moved = [tip for ref, tip in self.before.default.items() if ref in self.default]
        return set(self._between(moved, self.default.values()))

    def states(self, commits: Collection[str]) -> dict[str, CommitState]:
        arriving = {f"to {ref}": tip for ref, tip in self._targets.items() if ref in self.default}
        has_remote = any(ref.startswith(REMOTE) for ref in self.default)
        default = self.default | (arriving if has_remote else {})
        return commit_states(self.repo, commits, default, [*self.pushed, *self.in_review])

    @cached_property
    def in_review(self) -> list[str]:
        """Tips that were pushed to no branch, as to Gerrit's `refs/for/`, and are still here."""
        sent = [tip for ref, tip in self._targets.items() if ref.startswith(_FOR_REVIEW)]
        alive = ancestors_among(self.repo, [*self.before.in_review, *sent], self.local.values())
        theirs = [tip for ref, tip in self.default.items() if ref.startswith(REMOTE)]
        return sorted(alive - ancestors_among(self.repo, alive, theirs))

    def abandoned(self, states: Mapping[str, CommitState], already: Collection[str]) -> set[str]:
        """Commits whose branch was deleted unmerged. `already` are those that memory says were."""
        unmerged = [commit for commit, state in states.items() if not state.is_merged]
        if not unmerged:
            return set()
        here = ancestors_among(self.repo, unmerged, self._tips.values())
        pushing = ancestors_among(self.repo, already, self._pushing) if self._pushing else set()

        def is_abandoned(commit: str) -> bool:
            before, is_pushed = self.before.waiting.get(commit), states[commit].is_pushed
            if commit in already:
                return not (commit in pushing or (is_pushed and self._on_remote is not None))
            if is_pushed or before is None:
                return False
            # A missing tracking ref alone proves little: the push may not have ended yet.
            if before.is_pushed:
                return self._on_remote is not None or (commit not in here and self._tracks_all)
            return commit not in here

        return set(filter(is_abandoned, unmerged))

    def tips_after(self, commits: Collection[str]) -> list[str]:
        """Of the branches, deleted ones too, that went on from these commits."""
        if not commits:
            return []
        tips = {
            *self.local.values(),
            *self._tracking.values(),
            *self.before.local.values(),
            *self.before.tips,
        }
        return [each for each in self._between(tips, commits, "--ancestry-path") if each in tips]

    def pushed_unmerged(self) -> list[str]:
        """Commits on the team's other branches that may say something."""
        return self._between(self.pushed, self.default.values(), *self._filter)

    def shared_tip(self) -> str | None:
        """The newest commit that is both merged and pushed."""
        states = self.states([*self.default.values(), *self._pushing])
        tips = [tip for tip, state in states.items() if all(state)]
        return next(iter(reachable(self.repo, tips, (), "--max-count=1")), None)

    @cached_property
    def pushed(self) -> list[str]:
        if self._on_remote is None:
            return [*self._tracking.values(), *self._pushing]
        prefix = f"{REMOTE}{memory_remote(self.repo)}/"
        tracked = (self._tracking.get(prefix + ref.removeprefix(LOCAL)) for ref in self._on_remote)
        return [*filter(None, tracked), *self._on_remote.values(), *self._pushing]

    @cached_property
    def _tracking(self) -> dict[str, str]:
        return pushed_tips(self.repo)

    @property
    def _tracks_all(self) -> bool:
        refspecs = self.repo.config.get(f"remote.{memory_remote(self.repo)}.fetch", ())
        return any(f"{LOCAL}*" in each for each in refspecs)

    def _arrived(self, *options: str) -> list[str]:
        local = self._between(
            [*self.local.values(), *self._pushing], self.before.local.values(), *options
        )
        return list(dict.fromkeys(self.newly_merged(*options) + local))

    def _between(self, tips: Collection[str], without: Collection[str], *options: str) -> list[str]:
        return reachable(self.repo, tips, without, *self._limit, *options)
