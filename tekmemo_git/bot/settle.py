"""What the merge does with each statement. A preview makes the same plan, and stops there."""

from __future__ import annotations

from collections.abc import Collection
from typing import Literal, NamedTuple

from tekmemo_git.bot.reading import Reading, Statement
from tekmemo_git.capture.settle import _step_down as step_down
from tekmemo_git.change import Change
from tekmemo_git.models import RecordInput, validate
from tekmemo_git.records.write import automatic_id, capture, save, supersede, with_provenance
from tekmemo_git.rows import Row, commits_of, content_id
from tekmemo_git.store.tables import EDGES, NOTES
from tekmemo_git.terminal import counted

Verdict = Literal["new", "known", "unticked"]
_NOT_IN_FORCE_YET = ("proposed", "withdrawn")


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
        key = automatic_id(change, each.record)
        if verdict := _verdict(change, key, each.box in unticked):
            items.append(Item(key, each, verdict))
    return items


def carry_out(change: Change, reading: Reading, items: list[Item]) -> None:
    for item in items:
        held = change.record(item.id)
        if item.verdict == "unticked":
            _keep_out(change, held or {"id": item.id, "generation": 1})
        elif not (held and _is_recorded(reading, held)):
            _record(change, reading, item.statement.record)


def summary(change: Change, reading: Reading, items: list[Item]) -> Item | None:
    """It names its records and does not quote them, so that none outlives its supersession."""
    kept, pull = [item.id for item in items if item.verdict != "unticked"], reading.pull
    key = content_id("summary", pull.url or pull.id)
    verdict = _verdict(change, key, is_unticked=False)
    if not kept or not verdict:
        return None
    name = f"{'Pull request' if pull.url else 'Commits'} {pull.id}"
    author = pull.author.partition(" <")[0]
    listed = ", ".join(kept[:20]) + (", …" if kept[20:] else "")
    record = {
        "id": key,
        "kind": "summary",
        "content": f"{name} by {author}: {reading.title}\n\n"
        f"Merged on {pull.merged_at[:10]} with {counted(len(kept), 'record')}: {listed}",
        "author": pull.author,
        "sourceRefs": reading.refs,
    }
    return Item(key, Statement(validate(RecordInput, record), "the merge"), verdict)


def _verdict(change: Change, key: str, is_unticked: bool) -> Verdict | None:
    held = change.record(key)
    if held is None:
        was_forgotten = change.next_generation(key) > 1
        return None if was_forgotten else "unticked" if is_unticked else "new"
    if held["status"] not in ("active", *_NOT_IN_FORCE_YET):
        return None
    if is_unticked and _is_only_captured(held):
        return "unticked"
    if held["status"] == "active" and change.home(key) is change.shared:
        return "known"
    return None if is_unticked else "new"


def _is_only_captured(record: Row) -> bool:
    """Whether a hook or a backfill wrote it, and no person or other pull request vouches for it."""
    from_commits = len(commits_of(record)) == len(record["sourceRefs"]) > 0
    return from_commits and record["generation"] == 1


def _is_recorded(reading: Reading, held: Row) -> bool:
    """True on a replay, which must not undo what people have done to the record since."""
    return any(ref["sourceType"] == "pr" and ref in held["sourceRefs"] for ref in reading.refs)


def _record(change: Change, reading: Reading, given: Row) -> None:
    pull = reading.pull
    trunk = (change.repo.setting("memo.branch") or pull.default_branch).removeprefix("refs/heads/")
    status = given.get("status", "active") if pull.base in ("", trunk) else "proposed"
    facts = {"occurredAt": pull.merged_at, "pr": pull.id, "prAuthor": pull.author}
    stamps = {"status": status, "createdAt": pull.merged_at, "metadata": facts | given["metadata"]}
    record, _ = capture(change, given | stamps)
    if record and record["status"] in _NOT_IN_FORCE_YET:
        # A hook got there first, while the commit was still on its branch.
        settled = {**with_provenance(record, given), "status": status}
        supersede(change, save(change, record, settled, share=True))


def _keep_out(change: Change, record: Row) -> None:
    """A tombstone stops hooks and backfills, and wins against a clone that has just captured it."""
    key = record["id"]
    if "status" in record:
        step_down(change, record, "withdrawn")
    change.drop_pending(key)
    change.bury(NOTES, record)
    for edge in change.index.with_facet("end", key):
        change.bury(EDGES, edge)
    change.log("memory.forgotten", "left out an unticked statement", {"id": key})
