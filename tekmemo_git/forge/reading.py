"""Gathering what a pull request states, from its commits, description and comments."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, cached_property

from tekmemo_git.evidence.messages import is_bot, is_generated, own_words
from tekmemo_git.forge.comment import is_preview, unticked_boxes
from tekmemo_git.forge.protocol import Comment, PullRequest, Source
from tekmemo_git.forge.statement import Statement, distinct, with_rewordings
from tekmemo_git.gate.engine import REDACTED, Gate
from tekmemo_git.ingestion.prose.extract import extract, is_inferred
from tekmemo_git.ingestion.reconcile import statements_in
from tekmemo_git.ingestion.settle import tied_paths
from tekmemo_git.model.errors import MemoError, SecretError
from tekmemo_git.model.inputs import RecordInput, validate
from tekmemo_git.model.rows import Row, commit_ref, compact_json, union
from tekmemo_git.model.times import parse_time
from tekmemo_git.model.values import Commit
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.system.terminal import one_line


class Reading:
    def __init__(self, workspace: Workspace, source: Source, pull: PullRequest) -> None:
        self._plugins, self._settings = workspace.plugins, workspace.repo.memo_settings
        self._source, self._gate = source, Gate.for_repo(workspace.repo, workspace.plugins)
        self._can_write, self._paths_of = cache(source.can_write), cache(source.paths)
        self._has_redacted = False
        self.pull = pull
        self.title = one_line(self._gate.redact(self.pull.title), 200)
        self.dropped: list[str] = []

    @property
    def paths(self) -> list[str]:
        return self._paths_of(self.pull)

    @cached_property
    def own_comment(self) -> Comment | None:
        """Anyone can copy our marker, but nobody else can post as us."""
        return next((c for c in self._comments if c.is_ours and is_preview(c.text)), None)

    @property
    def unticked(self) -> set[str]:
        return unticked_boxes(self.own_comment.text) if self.own_comment else set()

    @cached_property
    def refs(self) -> list[Row]:
        """The pull request, and the commit that it became: after a squash, the only live one."""
        pull = self.pull
        named = {"sourceType": "pr", "sourceId": pull.id, "url": pull.url}
        merged = [commit_ref(pull.merge_commit.id)] if pull.merge_commit else []
        return [named, *merged] if pull.url else merged

    @cached_property
    def statements(self) -> list[Statement]:
        found = [*self._from_commits(), *self._from_description(), *self._from_comments()]
        merge = self.pull.merge_commit
        if not (merge and _is_a_persons(merge)):
            return distinct(found)
        # A merger can add trailers. The rest of that message repeats what was read already.
        found += self._of_commit(merge, self._captured(merge))
        guesses = [*filter(is_inferred, self._extract(own_words(merge.message), merge.author))]
        return with_rewordings(distinct(found), [*self._of_commit(merge, guesses)])

    def drop(self, where: str, error: MemoError) -> None:
        """The gate's own message shows a little of the secret, and comments can be public."""
        cause = "it holds a secret; rotate that" if isinstance(error, SecretError) else error
        self.dropped = union(self.dropped, [f"a statement in {where}: {cause}"])

    @cached_property
    def _comments(self) -> list[Comment]:
        return self._source.comments(self.pull)

    def _from_commits(self) -> Iterator[Statement]:
        for commit in filter(_is_a_persons, self._source.commits(self.pull)):
            found = self._captured(commit) + self._extract(own_words(commit.message), commit.author)
            yield from self._of_commit(commit, found)

    def _of_commit(self, commit: Commit, found: list[Row]) -> Iterator[Statement]:
        if found:
            paths = self._paths_of(commit)
            where = f"commit {commit.id[:10]}"
            yield from self._checked(found, where, commit.author, paths, commit_ref(commit.id))

    def _from_description(self) -> Iterator[Statement]:
        pull = self.pull
        # With the title on top it reads as its squash commit will, and gives the same records.
        text = f"{pull.title}\n\n{pull.description}" if pull.url else ""
        if found := self._extract(text, pull.author):
            yield from self._checked(found, "the description", pull.author, self.paths)

    def _from_comments(self) -> Iterator[Statement]:
        for comment in filter(self._counts, self._comments):
            if found := self._extract(comment.text, comment.author):
                paths = [comment.path] if comment.path else self.paths
                ref = {"sourceType": "comment", "url": comment.url}
                where = f"a comment by {comment.author}"
                yield from self._checked(found, where, comment.author, paths, ref)

    def _counts(self, comment: Comment) -> bool:
        merged_at = self.pull.merged_at
        is_late = merged_at and parse_time(comment.date) > parse_time(merged_at)
        is_machine = is_bot(comment.author) or is_preview(comment.text)
        return not (is_late or is_machine) and self._can_write(comment.author)

    def _captured(self, commit: Commit) -> list[Row]:
        """What the commit hook records. Paths cost a request, so only a plugin is given them."""
        wants_paths = self._plugins.implementing("memo_capture")
        paths = tuple(self._paths_of(commit)) if wants_paths else ()
        shown = commit._replace(message=self._redact(commit.message), paths=paths)
        return [dict(each) for each in statements_in(self._plugins, shown)]

    def _extract(self, text: str, author: str) -> list[Row]:
        return extract(self._redact(text), self._plugins, self._settings, author=author)

    def _redact(self, text: str) -> str:
        """Comes first: an extractor may send the text away, or cut a secret from its context."""
        redacted = self._gate.redact(text)
        self._has_redacted |= redacted != text
        return redacted

    def _checked(
        self, found: list[Row], where: str, author: str, paths: list[str], *refs: Row
    ) -> Iterator[Statement]:
        defaults = {"author": author, "paths": tied_paths(paths)}
        for data in found:
            try:
                given = validate(RecordInput, {**defaults, **data})
                given["sourceRefs"] = union(given["sourceRefs"], [*self.refs, *refs])
                self._refuse_secret(given)
            except MemoError as error:
                self.drop(where, error)
            else:
                yield Statement(given, where)

    def _refuse_secret(self, given: Row) -> None:
        if self._has_redacted and REDACTED in compact_json(given):
            raise SecretError
        self._gate.check_value(given, "statement")


def _is_a_persons(commit: Commit) -> bool:
    return not is_bot(commit.author) and not is_generated(commit.message)
