"""Commits and their statements, each read once and only if it is needed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from tekmemo_git.git.history import commits_by_id
from tekmemo_git.model.values import Commit
from tekmemo_git.records.workspace import Workspace

if TYPE_CHECKING:
    from tekmemo_git.ingestion.statements import Reader, Statement


class CommitTexts:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._commits: dict[str, Commit] = {}
        self._statements: dict[str, list[Statement]] = {}

    @cached_property
    def reader(self) -> Reader:
        from tekmemo_git.ingestion.statements import Reader

        return Reader(self._workspace)

    def commits(self, ids: Sequence[str]) -> list[Commit]:
        """All must be in this clone."""
        unread = [each for each in ids if each not in self._commits]
        self._commits |= {each.id: each for each in commits_by_id(self._workspace.repo, unread)}
        return [self._commits[each] for each in ids]

    def statements(self, commit: str) -> list[Statement]:
        if commit not in self._statements:
            self._statements[commit] = self.reader.of_commit(self.commits([commit])[0])
        return self._statements[commit]

    def problems(self) -> list[str]:
        return list(self.reader.dropped) if "reader" in self.__dict__ else []
