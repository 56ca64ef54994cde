"""How far a commit has come: whether it is on the default branch, and whether it is pushed."""

from __future__ import annotations

from functools import cached_property

from tekmemo_git.errors import MemoError
from tekmemo_git.git import Repo
from tekmemo_git.sync.remote import memory_remote


class Reach:
    def __init__(self, repo: Repo) -> None:
        self._repo, self._remote = repo, memory_remote(repo)

    def default_tips(self) -> list[str]:
        """The default branch here and on the remote, leaving out one that the other contains."""
        repo, remote = self._repo, self._remote
        head = repo.text("symbolic-ref", "-q", f"refs/remotes/{remote}/HEAD", check=False)
        chosen = repo.setting("memo.branch") or head.removeprefix(f"refs/remotes/{remote}/")
        for name in [chosen] if chosen else ["main", "master"]:
            places = (f"refs/remotes/{remote}/{name}", f"refs/heads/{name}")
            if tips := list(filter(None, map(repo.commit_id, places))):
                return repo.text("merge-base", "--independent", *tips).split()
        if repo.commit_id("HEAD"):
            raise MemoError("cannot tell the default branch; name it: git config memo.branch NAME")
        return []

    def is_merged(self, commit_id: str) -> bool:
        return commit_id in self._merged

    def is_private(self, commit_id: str) -> bool:
        return commit_id not in self._merged and commit_id not in self._pushed

    @cached_property
    def _merged(self) -> set[str]:
        tips = self.default_tips()
        return set(self._repo.text("rev-list", *tips, "--").split()) if tips else set()

    @cached_property
    def _pushed(self) -> set[str]:
        pushed = f"--remotes={self._remote}"
        return set(self._repo.text("rev-list", pushed).split()) if self._remote else set()
