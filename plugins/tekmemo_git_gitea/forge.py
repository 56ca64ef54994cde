"""Pull requests on Gitea and Forgejo: where their API differs from GitHub's."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from graphlib import TopologicalSorter
from typing import ClassVar

from tekmemo_git_github.forge import GitHub, as_commit
from tekmemo_git_rest.client import FORBIDDEN, Json, RefusedError
from tekmemo_git_rest.job import warn

from tekmemo_git import Commit, PullRequest

_UNAUTHORIZED = 401


class Gitea(GitHub):
    login_setting = "memo.giteaLogin"
    _job_login = "gitea-actions"
    _commit_path = "git/commits"
    _headers: ClassVar[dict[str, str]] = {}
    _paging: ClassVar[Json] = {"limit": 50}
    _by_update: ClassVar[Json] = {"sort": "recentupdate"}

    def _on_lines(self, pull: PullRequest, reviews: list[Json]) -> Iterable[Json]:
        for review in (each for each in reviews if each["comments_count"]):
            yield from self._client.items(
                f"{self._path('pulls', pull)}/reviews/{review['id']}/comments"
            )

    def _has_write_access(self, author: str) -> bool:
        """Only an administrator may ask about someone else, and a job's token is none."""
        try:
            return super()._has_write_access(author)
        except RefusedError as error:
            if error.status not in (_UNAUTHORIZED, FORBIDDEN):
                raise
            return author in self._assignable

    @cached_property
    def _assignable(self) -> set[str]:
        if not self._has_token:
            warn("without GITEA_TOKEN, nobody is known to be a member")
            return set()
        return {each["login"] for each in self._client.call("GET", f"{self._repo}/assignees")}

    def _having(self, commit: str) -> Iterable[Json]:
        return filter(None, [self._client.find(f"{self._repo}/commits/{commit}/pull")])

    def _list_commits(self, pull: PullRequest) -> Iterable[Commit]:
        """By their parents, since releases differ in the order that they give."""
        path = f"{self._path('pulls', pull)}/commits"
        found = {c["sha"]: c for c in self._client.items(path, files=False, verification=False)}
        parents = {sha: [each["sha"] for each in c["parents"]] for sha, c in found.items()}
        return [
            as_commit(found[c]) for c in TopologicalSorter(parents).static_order() if c in found
        ]
