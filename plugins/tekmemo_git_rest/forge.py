"""What the bot does alike on every forge. A subclass says where things are, and reads its JSON."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path

from tekmemo_git import Comment, Commit, PullRequest
from tekmemo_git_rest.client import (
    ATTEMPTS,
    FORBIDDEN,
    NOT_FOUND,
    Client,
    Json,
    RefusedError,
    UnavailableError,
    back_off,
)
from tekmemo_git_rest.job import Job, warn

_LOOKS_FOR_A_MERGE = 4


class RestForge(ABC):
    login_setting = ""

    def __init__(self, client: Client, job: Job) -> None:
        self._client, self._job = client, job
        self._pulls: dict[str, Json] = {}  # By id, those that the job is about.
        self._commits: dict[str, list[Commit]] = {}
        self._is_merge = False

    def pull_requests(self) -> list[PullRequest]:
        number = self._job.number
        found = [self._pull_request(number)] if number else self._merged_by_push()
        self._is_merge = any(each.merged_at for each in found)
        return found

    def commits(self, pull: PullRequest) -> list[Commit]:
        if pull.id not in self._commits:
            self._commits[pull.id] = list(self._list_commits(pull))
        return self._commits[pull.id]

    def can_write(self, author: str) -> bool:
        try:
            return self._has_write_access(author)
        except RefusedError as error:
            # A preview can do without a comment, but a merge must not lose one.
            if error.status == NOT_FOUND:
                return False
            if error.status != FORBIDDEN or self._is_merge:
                raise
            warn(f"this token cannot see who has write access; skipped {author}'s comments")
            return False

    def publish(self, pull: PullRequest, text: str, replacing: Comment | None) -> str:
        try:
            return self._update(pull, replacing, text) if replacing else self._post(pull, text)
        except RefusedError as error:
            if error.status != FORBIDDEN or not self._job.summary_file:
                raise
        with Path(self._job.summary_file).open("a", encoding="utf-8") as summary:
            summary.write(f"{text}\n")
        return "the job summary, since this token may not comment"

    @abstractmethod
    def comments(self, pull: PullRequest) -> list[Comment]: ...

    @abstractmethod
    def _pull_request(self, number: int) -> PullRequest: ...

    @abstractmethod
    def _list_commits(self, pull: PullRequest) -> Iterable[Commit]: ...

    @abstractmethod
    def _has_write_access(self, author: str) -> bool: ...

    @abstractmethod
    def _having(self, commit: str) -> Iterable[Json]:
        """The pull requests that the forge lists for a commit."""

    @abstractmethod
    def _lately_closed(self) -> Iterable[Json]: ...

    @abstractmethod
    def _merged_as(self, pull: Json, commit: str) -> int | None:
        """Its number, if this commit is its merge."""

    @abstractmethod
    def _send_comment(self, pull: PullRequest, text: str, replacing: Comment | None) -> Comment: ...

    def _update(self, pull: PullRequest, comment: Comment, text: str) -> str:
        try:
            return self._send_comment(pull, text, comment).url
        except RefusedError as error:
            if error.status != NOT_FOUND:
                raise
            return self._post(pull, text)

    def _post(self, pull: PullRequest, text: str, attempt: int = 1) -> str:
        try:
            posted = self._send_comment(pull, text, None)
        except UnavailableError:
            if attempt == ATTEMPTS:
                raise
            back_off(attempt)
            arrived = [
                c.url for c in self.comments(pull) if c.is_ours and c.text.strip() == text.strip()
            ]
            return arrived[0] if arrived else self._post(pull, text, attempt + 1)
        if not posted.is_ours and self.login_setting:
            warn(f"to find this comment again, set {self.login_setting} to {posted.author}")
        return posted.url

    def _merged_by_push(self) -> list[PullRequest]:
        """Just after a merge, the forge may not yet say which pull request that was."""
        attempt = 1
        while not (found := list(self._merges())):
            if not self._job.is_by_forge or attempt == _LOOKS_FOR_A_MERGE:
                break
            back_off(attempt)
            attempt += 1
        return found[::-1]

    def _merges(self) -> Iterator[PullRequest]:
        """Newest first. A merge queue pushes several, whose own commits need no look-up."""
        covered: set[str] = set()
        closed: list[Json] | None = None
        for commit in (each for each in reversed(self._job.pushed) if each not in covered):
            numbers = {self._merged_as(each, commit) for each in self._having(commit)} - {None}
            if not numbers:
                closed = list(self._lately_closed()) if closed is None else closed
                numbers = {self._merged_as(each, commit) for each in closed}
            for pull in map(self._pull_request, filter(None, numbers)):
                covered.update(each.id for each in self.commits(pull))
                yield pull
