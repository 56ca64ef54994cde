"""The commits that changed a file or folder, across renames."""

from __future__ import annotations

import os
from functools import cached_property

from tekmemo_git.evidence.places import is_committed
from tekmemo_git.git.repo import OFFLINE, Repo

_LOG = (
    *("--literal-pathspecs", "log", "--no-show-signature", "--no-color", "--encoding=UTF-8"),
    *("-z", "--format=%x01%H"),
)


class PathHistory:
    """Each part is read when first asked for."""

    def __init__(self, repo: Repo, path: str) -> None:
        self.repo, self.path = repo, path

    @cached_property
    def is_folder(self) -> bool:
        return (self.repo.root / self.path).is_dir() or is_committed(self.repo, f"{self.path}/")

    @property
    def is_at_head(self) -> bool:
        return self.path == "." or is_committed(self.repo, self.path)

    @property
    def commits(self) -> list[str]:
        """Newest first."""
        return [commit for commit, *_ in self._log]

    @property
    def names(self) -> list[str]:
        """Every name that a file has had."""
        earlier = [] if self.is_folder else [name for _, *names in self._log for name in names]
        return list(dict.fromkeys(filter(None, (self.path, *earlier))))

    @property
    def exists(self) -> bool:
        """In the working tree, or at any time before."""
        return (self.repo.root / self.path).exists() or self.is_at_head or bool(self._log)

    @cached_property
    def _log(self) -> list[list[str]]:
        following = ("--no-follow",) if self.is_folder else ("--follow", "--name-only")
        # Finding a rename needs the old files, which a partial clone lacks.
        for options in (following, ("--no-follow",)):
            done = self.repo.run(*_LOG, *options, "--", self.path, check=False, env=OFFLINE)
            if not done.returncode:
                break
        entries = os.fsdecode(done.stdout).split("\x01")[1:]
        return [[field.strip("\n") for field in entry.split("\0")] for entry in entries]
