"""One pull request on GitHub."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tekmemo_git import Comment, Commit, PullRequest
from tekmemo_git_github.client import ATTEMPTS, Client, RefusedError, UnavailableError, back_off
from tekmemo_git_github.job import Job, warn

Json = dict[str, Any]

_MOST_COMMITS = 250
_MOST_FILES = 3_000
_ACTIONS_LOGIN = "github-actions[bot]"
_FORBIDDEN, _NOT_FOUND = 403, 404


class GitHub:
    comment_limit = 65_536

    def __init__(self, job: Job, login: str | None) -> None:
        self._job, self._client, self._given_login = job, Client(job), login
        self._repo = f"repos/{job.repository}"
        self._pull_path = f"{self._repo}/pulls/{job.subject['number']}"
        self._conversation = f"{self._repo}/issues/{job.subject['number']}/comments"

    def pull_request(self) -> PullRequest:
        pull, base = self._pull, self._pull["base"]
        # An author can still edit the description after the merge, when nobody is looking.
        words = self._job.subject if self._job.subject.get("merged") else pull
        return PullRequest(
            id=f"#{pull['number']}",
            url=pull["html_url"],
            title=words["title"],
            description=words["body"] or "",
            author=_login(pull),
            state="merged" if pull["merged_at"] else pull["state"],
            base=base["ref"],
            default_branch=base["repo"]["default_branch"],
            merged_at=pull["merged_at"] or "",
            merge_commit=self._merge_commit(),
        )

    def commits(self) -> list[Commit]:
        if self._pull["commits"] <= _MOST_COMMITS:
            return [_commit(each) for each in self._client.items(f"{self._pull_path}/commits")]
        ends = f"{self._pull['base']['sha']}...{self._pull['head']['sha']}"
        compared = self._client.items(f"{self._repo}/compare/{ends}", "commits")
        return [_commit(each) for each in compared]

    def paths(self, commit: str | None = None) -> list[str]:
        if commit:
            return _paths(self._client.items(f"{self._repo}/commits/{commit}", "files"))
        files = list(self._client.items(f"{self._pull_path}/files"))
        if len(files) >= _MOST_FILES:
            warn(f"GitHub lists only the first {_MOST_FILES:,} changed files of a pull request")
        return _paths(files)

    def comments(self) -> list[Comment]:
        lists = (f"{self._pull_path}/reviews", f"{self._pull_path}/comments", self._conversation)
        found = (each for path in lists for each in self._client.items(path))
        said = [each for each in found if each["body"] and each.get("state") != "PENDING"]
        return sorted(map(self._comment, said), key=lambda comment: comment.date)

    def can_write(self, author: str) -> bool:
        """`author_association` would not do: a member or collaborator may have only read access."""
        path = f"{self._repo}/collaborators/{quote(author, safe='')}/permission"
        try:
            return self._client.call("GET", path)["permission"] in ("admin", "write")
        except RefusedError as error:
            if error.status == _FORBIDDEN and not self._pull["merged_at"]:
                warn(f"this token cannot see who has write access; skipped {author}'s comments")
            elif error.status != _NOT_FOUND:
                raise
            return False

    def publish(self, text: str, replacing: Comment | None) -> str:
        try:
            return self._update(replacing, text) if replacing else self._post(text)
        except RefusedError as error:
            if error.status != _FORBIDDEN or not self._job.summary_file:
                raise
        with Path(self._job.summary_file).open("a", encoding="utf-8") as summary:
            summary.write(f"{text}\n")
        return "the job summary, since this token may not comment"

    def _update(self, comment: Comment, text: str) -> str:
        try:
            self._client.call("PATCH", f"{self._repo}/issues/comments/{comment.id}", {"body": text})
        except RefusedError as error:
            if error.status != _NOT_FOUND:
                raise
            return self._post(text)
        return comment.url

    def _post(self, text: str, attempt: int = 1) -> str:
        try:
            posted = self._comment(self._client.call("POST", self._conversation, {"body": text}))
        except UnavailableError:
            if attempt == ATTEMPTS:
                raise
            back_off(attempt)
            arrived = [
                c.url for c in self.comments() if c.is_ours and c.text.strip() == text.strip()
            ]
            return arrived[0] if arrived else self._post(text, attempt + 1)
        if not posted.is_ours:
            warn(f"to find this comment again, set memo.githubLogin to {posted.author}")
        return posted.url

    @cached_property
    def _pull(self) -> Json:
        return dict(self._client.call("GET", self._pull_path))

    @cached_property
    def _own_login(self) -> str:
        try:
            return self._given_login or str(self._client.call("GET", "user")["login"])
        except RefusedError:
            return _ACTIONS_LOGIN  # A job's own token has no user to look up.

    def _merge_commit(self) -> Commit | None:
        # Before the merge, this field names a trial merge.
        sha = self._pull["merged_at"] and self._pull.get("merge_commit_sha")
        return _commit(self._client.call("GET", f"{self._repo}/commits/{sha}")) if sha else None

    def _comment(self, found: Json) -> Comment:
        return Comment(
            id=str(found["id"]),
            url=found["html_url"],
            text=found["body"],
            author=_login(found),
            date=found.get("submitted_at") or found["created_at"],
            path=found.get("path", ""),
            is_ours=_login(found).lower() == self._own_login.lower(),
        )


def _login(found: Json) -> str:
    return str(found["user"]["login"]) if found["user"] else "ghost"


def _commit(found: Json) -> Commit:
    author = found["commit"]["author"]
    name = f"{author['name']} <{author['email']}>"
    return Commit(found["sha"], found["commit"]["message"], name, author["date"], ())


def _paths(files: Iterable[Json]) -> list[str]:
    return [
        each[name] for each in files for name in ("filename", "previous_filename") if name in each
    ]
