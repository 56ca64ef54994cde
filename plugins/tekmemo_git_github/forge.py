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
        self._pulls: dict[str, Json] = {}  # By id.
        self._commits: dict[str, list[Commit]] = {}

    def pull_requests(self) -> list[PullRequest]:
        number = self._job.number
        return [self._pull_request(number)] if number else self._merged_by_push()

    def commits(self, pull: PullRequest) -> list[Commit]:
        if pull.id not in self._commits:
            self._commits[pull.id] = list(map(_commit, self._list_commits(pull)))
        return self._commits[pull.id]

    def paths(self, changed_by: PullRequest | Commit) -> list[str]:
        if isinstance(changed_by, Commit):
            files = list(self._client.items(f"{self._repo}/commits/{changed_by.id}", "files"))
        else:
            files = list(self._client.items(f"{self._path('pulls', changed_by)}/files"))
        if len(files) >= _MOST_FILES:
            warn(f"GitHub lists only the first {_MOST_FILES:,} files that {changed_by.id} changes")
        names = ("filename", "previous_filename")
        return [each[name] for each in files for name in names if name in each]

    def comments(self, pull: PullRequest) -> list[Comment]:
        lists = (("pulls", "reviews"), ("pulls", "comments"), ("issues", "comments"))
        paths = (f"{self._path(kind, pull)}/{name}" for kind, name in lists)
        found = (each for path in paths for each in self._client.items(path))
        said = [each for each in found if each["body"] and each.get("state") != "PENDING"]
        return sorted(map(self._comment, said), key=lambda comment: comment.date)

    def can_write(self, author: str) -> bool:
        """`author_association` would not do: a member or collaborator may have only read access."""
        path = f"{self._repo}/collaborators/{quote(author, safe='')}/permission"
        try:
            return self._client.call("GET", path)["permission"] in ("admin", "write")
        except RefusedError as error:
            # A preview can do without a comment, but a merge must not lose one.
            is_merge = any(each["merged_at"] for each in self._pulls.values())
            if error.status == _FORBIDDEN and not is_merge:
                warn(f"this token cannot see who has write access; skipped {author}'s comments")
            elif error.status != _NOT_FOUND:
                raise
            return False

    def publish(self, pull: PullRequest, text: str, replacing: Comment | None) -> str:
        try:
            return self._update(pull, replacing, text) if replacing else self._post(pull, text)
        except RefusedError as error:
            if error.status != _FORBIDDEN or not self._job.summary_file:
                raise
        with Path(self._job.summary_file).open("a", encoding="utf-8") as summary:
            summary.write(f"{text}\n")
        return "the job summary, since this token may not comment"

    def _update(self, pull: PullRequest, comment: Comment, text: str) -> str:
        try:
            self._client.call("PATCH", f"{self._repo}/issues/comments/{comment.id}", {"body": text})
        except RefusedError as error:
            if error.status != _NOT_FOUND:
                raise
            return self._post(pull, text)
        return comment.url

    def _post(self, pull: PullRequest, text: str, attempt: int = 1) -> str:
        path = f"{self._path('issues', pull)}/comments"
        try:
            posted = self._comment(self._client.call("POST", path, {"body": text}))
        except UnavailableError:
            if attempt == ATTEMPTS:
                raise
            back_off(attempt)
            arrived = [
                c.url for c in self.comments(pull) if c.is_ours and c.text.strip() == text.strip()
            ]
            return arrived[0] if arrived else self._post(pull, text, attempt + 1)
        if not posted.is_ours:
            warn(f"to find this comment again, set memo.githubLogin to {posted.author}")
        return posted.url

    def _merged_by_push(self) -> list[PullRequest]:
        """A merge queue pushes several at once. Their own commits need no look-up."""
        found: list[PullRequest] = []
        covered: set[str] = set()
        for sha in (each for each in reversed(self._job.pushed) if each not in covered):
            for each in self._client.items(f"{self._repo}/commits/{sha}/pulls"):
                if each["merged_at"] and each["merge_commit_sha"] == sha:
                    found.append(self._pull_request(each["number"]))
                    covered.update(commit.id for commit in self.commits(found[-1]))
        return found[::-1]

    def _pull_request(self, number: int) -> PullRequest:
        pull = self._pulls[f"#{number}"] = self._client.call("GET", f"{self._repo}/pulls/{number}")
        # Before the merge, this field names a trial merge.
        sha = pull["merged_at"] and pull["merge_commit_sha"]
        merge = _commit(self._client.call("GET", f"{self._repo}/commits/{sha}")) if sha else None
        return PullRequest(
            id=f"#{number}",
            url=pull["html_url"],
            title=pull["title"],
            description=pull["body"] or "",
            author=_login(pull),
            state="merged" if pull["merged_at"] else pull["state"],
            base=pull["base"]["ref"],
            default_branch=pull["base"]["repo"]["default_branch"],
            merged_at=pull["merged_at"] or "",
            merge_commit=merge,
        )

    def _list_commits(self, pull: PullRequest) -> Iterable[Json]:
        details = self._pulls[pull.id]
        if details["commits"] <= _MOST_COMMITS:
            return self._client.items(f"{self._path('pulls', pull)}/commits")
        ends = f"{details['base']['sha']}...{details['head']['sha']}"
        return self._client.items(f"{self._repo}/compare/{ends}", "commits")

    def _path(self, kind: str, pull: PullRequest) -> str:
        return f"{self._repo}/{kind}/{pull.id.removeprefix('#')}"

    @cached_property
    def _own_login(self) -> str:
        try:
            return self._given_login or str(self._client.call("GET", "user")["login"])
        except RefusedError:
            return _ACTIONS_LOGIN  # A job's own token has no user to look up.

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
