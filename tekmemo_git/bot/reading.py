"""Gathering what a pull request states, from its commits, description and comments."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from tekmemo_git.bot.comment import is_preview, unticked_boxes
from tekmemo_git.bot.forge import Comment, Source
from tekmemo_git.capture.settle import tied_paths
from tekmemo_git.errors import MemoError, SecretError
from tekmemo_git.extract.cleaning import is_bot, is_generated
from tekmemo_git.extract.history import own_words
from tekmemo_git.extract.statements import extract, is_inferred
from tekmemo_git.gate.engine import Gate
from tekmemo_git.models import RecordInput, validate
from tekmemo_git.records.write import with_provenance
from tekmemo_git.rows import Row, commit_ref, compact_json, content_id, statement, union
from tekmemo_git.terminal import one_line
from tekmemo_git.times import parse_time
from tekmemo_git.values import Commit
from tekmemo_git.workspace import Workspace

_REDACTED = "[redacted]"


class Statement(NamedTuple):
    record: Row
    where: str  # Such as "the description". Messages give this, and never the text.

    @property
    def box(self) -> str:
        """Names its box in the comment, whichever id memory gives the record."""
        return content_id(self.record.get("kind", "note"), self.record["content"])


class Reading:
    def __init__(self, workspace: Workspace, source: Source) -> None:
        self._plugins, self._settings = workspace.plugins, workspace.repo.memo_settings
        self._source, self._gate = source, Gate.for_repo(workspace.repo, workspace.plugins)
        self._can_write, self._paths_of = cache(source.can_write), cache(source.paths)
        self._has_redacted = False
        self.pull = source.pull_request()
        self.title = one_line(self._gate.redact(self.pull.title), 200)
        self.dropped: list[str] = []

    @property
    def paths(self) -> list[str]:
        return self._paths_of(None)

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
        """Each once, however often it was said. Marked ones come first."""
        found = [*self._from_commits(), *self._from_description(), *self._from_comments()]
        distinct: dict[str, Statement] = {}
        for each in (s for s in found if not is_inferred(s.record)):
            _add(distinct, each.box, each)
        said = {statement(each.record["content"]): key for key, each in distinct.items()}
        for each in (s for s in found if is_inferred(s.record)):
            _add(distinct, said.setdefault(statement(each.record["content"]), each.box), each)
        return list(distinct.values())

    @cached_property
    def _comments(self) -> list[Comment]:
        return self._source.comments()

    def _from_commits(self) -> Iterator[Statement]:
        for commit in filter(_is_a_persons, self._source.commits()):
            found = self._captured(commit) + self._extract(own_words(commit), commit.author)
            yield from self._of_commit(commit, found)
        # A merger can add trailers. The rest of that message repeats what was read already.
        merge = self.pull.merge_commit
        if merge and _is_a_persons(merge):
            yield from self._of_commit(merge, self._captured(merge))

    def _of_commit(self, commit: Commit, found: list[Row]) -> Iterator[Statement]:
        if found:
            paths = self._paths_of(commit.id)
            where = f"commit {commit.id[:10]}"
            yield from self._checked(found, where, commit.author, paths, commit_ref(commit.id))

    def _from_description(self) -> Iterator[Statement]:
        pull = self.pull
        # With the title on top it reads as its squash commit will, and gives the same records.
        if pull.url and (
            found := self._extract(f"{pull.title}\n\n{pull.description}", pull.author)
        ):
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
        paths = tuple(self._paths_of(commit.id)) if wants_paths else ()
        shown = commit._replace(message=self._redact(commit.message), paths=paths)
        answers = self._plugins.each("memo_capture", commit=shown)
        return [dict(each) for answer in answers for each in answer]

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
        for data in found:
            try:
                given = validate(
                    RecordInput, {"author": author, "paths": tied_paths(paths), **data}
                )
                given["sourceRefs"] = union(given["sourceRefs"], [*self.refs, *refs])
                self._refuse_secret(given)
            except MemoError as error:
                cause = (
                    "it holds a secret; rotate that" if isinstance(error, SecretError) else error
                )
                self.dropped = union(self.dropped, [f"a statement in {where}: {cause}"])
            else:
                yield Statement(given, where)

    def _refuse_secret(self, given: Row) -> None:
        if self._has_redacted and _REDACTED in compact_json(given):
            raise SecretError
        self._gate.check_value(given, "statement")


def _is_a_persons(commit: Commit) -> bool:
    return not is_bot(commit.author) and not is_generated(commit.message)


def _add(distinct: dict[str, Statement], key: str, new: Statement) -> None:
    first = distinct.setdefault(key, new)
    distinct[key] = first._replace(record=with_provenance(first.record, new.record))
