"""Which commits a backfill has read, so that the next one carries on from there."""

from __future__ import annotations

from collections.abc import Sequence

from tekmemo_git.git.refs import SHARED
from tekmemo_git.git.repo import Repo


class Journal:
    """A line a batch: memory's tip once it was written, then its commits. Safe to delete."""

    def __init__(self, repo: Repo) -> None:
        self._repo, self._file = repo, repo.state_dir / "backfilled"

    def commits(self) -> set[str]:
        """Only batches that memory still holds count, since its ref may have been reset."""
        if not self._file.is_file() or not self._repo.commit_id(SHARED):
            return set()
        tips = set(self._repo.text("rev-list", SHARED, "--").split())
        batches = map(str.split, self._file.read_text(errors="replace").splitlines())
        return {key for batch in batches if batch and batch[0] in tips for key in batch[1:]}

    def add(self, commit_ids: Sequence[str]) -> None:
        if commit_ids and (tip := self._repo.commit_id(SHARED)):
            with self._file.open("a") as file:
                print(tip, *commit_ids, file=file)
