"""What the merge does with each statement. A preview makes the same plan, and stops there."""

from __future__ import annotations

from collections.abc import Collection
from typing import Literal, NamedTuple

from tekmemo_git.forge.protocol import PullRequest
from tekmemo_git.forge.reading import Reading
from tekmemo_git.forge.statement import Statement
from tekmemo_git.ingestion.settle import step_down
from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.inputs import RecordInput, validate
from tekmemo_git.model.rows import CAPTURED, Row, content_id
from tekmemo_git.records.change import Change
from tekmemo_git.records.edit import forget_record
from tekmemo_git.records.write import automatic_id, capture, save, supersede, with_provenance
from tekmemo_git.system.terminal import counted

Verdict = Literal["new", "known", "unticked"]
_MOST_NAMED = 20


class Item(NamedTuple):
    id: str
    statement: Statement
    verdict: Verdict

    def as_row(self) -> Row:
        found = {"where": self.statement.where, "verdict": self.verdict}
        return {"id": self.id, "kind": "note", **self.statement.record, **found}


def plan(change: Change, statements: list[Statement], unticked: Collection[str]) -> list[Item]:
    """Leaves out what a person has already forgotten, rejected or superseded."""
    items = []
    for each in statements:
        wordings = {automatic_id(change, w.record): w for w in (each, *each.rewordings)}
        is_unticked, keys = each.box in unticked, list(wordings)
        seen = [key for key in keys if _is_seen(change, key)]
        # Every wording is kept out, but only one is kept.
        for key in keys if is_unticked else (seen or keys)[:1]:
            if verdict := _verdict(change, key, is_unticked):
                items.append(Item(key, wordings[key], verdict))
    return items


def summary(reading: Reading, items: list[Item]) -> list[Item]:
    """One item, or none. It names records and does not quote them, so none outlives its removal."""
    kept, pull = [item.id for item in items if item.verdict != "unticked"], reading.pull
    if not kept:
        return []
    name = f"{'Pull request' if pull.url else 'Commits'} {pull.id}"
    listed = ", ".join(kept[:_MOST_NAMED]) + (", …" if kept[_MOST_NAMED:] else "")
    record = {
        "id": _summary_id(pull),
        "kind": "summary",
        "content": f"{name} by {pull.author.partition(' <')[0]}: {reading.title.rstrip('.')}.\n\n"
        f"Merged on {pull.merged_at[:10]} with {counted(len(kept), 'record')}: {listed}",
        "author": pull.author,
        "sourceRefs": reading.refs,
    }
    return [Item(_summary_id(pull), Statement(validate(RecordInput, record), "the title"), "new")]


def is_recorded(change: Change, pull: PullRequest) -> bool:
    """A replay must neither undo what people have done since, nor take in what they have added."""
    return _is_seen(change, _summary_id(pull))


def carry_out(change: Change, reading: Reading, items: list[Item]) -> list[Item]:
    """Gives the items that were not refused."""
    done = []
    for item in items:
        try:
            if item.verdict == "unticked":
                _keep_out(change, item)
            else:
                _record(change, reading.pull, item.statement.record)
        except MemoError as error:
            reading.drop(item.statement.where, error)
        else:
            done.append(item)
    return done


def _summary_id(pull: PullRequest) -> str:
    return content_id("summary", pull.url or pull.id)


def _is_seen(change: Change, key: str) -> bool:
    """Whether memory holds this record, or has forgotten it."""
    return change.record(key) is not None or change.next_generation(key) > 1


def _verdict(change: Change, key: str, is_unticked: bool) -> Verdict | None:
    stored = change.record(key)
    if stored is None:
        return None if _is_seen(change, key) else "unticked" if is_unticked else "new"
    if stored["status"] != "active" and not _awaits_merge(stored):
        return None
    if is_unticked and _is_only_captured(stored):
        return "unticked"
    if stored["status"] == "active" and change.draft_of(key) is change.shared:
        return "known"
    return None if is_unticked else "new"


def _awaits_merge(record: Row) -> bool:
    """A hook proposes what is on a branch, and withdraws it if the branch is rewritten."""
    was_rewritten = record["status"] == "withdrawn" and CAPTURED in record["metadata"]
    return record["status"] == "proposed" or was_rewritten


def _is_only_captured(record: Row) -> bool:
    """Whether a hook or a backfill wrote it, and no person or earlier merge vouches for it."""
    is_merged = any(ref["sourceType"] == "pr" for ref in record["sourceRefs"])
    return CAPTURED in record["metadata"] and not is_merged


def _record(change: Change, pull: PullRequest, given: Row) -> None:
    trunk = (change.repo.setting("memo.branch") or pull.default_branch).removeprefix("refs/heads/")
    status = given.get("status", "active") if pull.base in ("", trunk) else "proposed"
    facts = {"occurredAt": pull.merged_at, "pr": pull.id, "prAuthor": pull.author}
    stamps = {"status": status, "createdAt": pull.merged_at, "metadata": facts | given["metadata"]}
    stored, _ = capture(change, given | stamps)
    if stored and _awaits_merge(stored):
        merged = {"status": status, "metadata": facts | stored["metadata"]}
        supersede(change, save(change, stored, with_provenance(stored, given) | merged, share=True))


def _keep_out(change: Change, item: Item) -> None:
    """A tombstone stops hooks and backfills, and wins against a clone that has just captured it."""
    stored = change.record(item.id)
    if stored:
        step_down(change, stored, "withdrawn")  # Puts back in force what it had superseded.
    forget_record(change, stored or {**item.as_row(), "generation": 1})
