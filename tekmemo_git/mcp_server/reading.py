"""The tools that only read. Their docstrings and field descriptions are what an agent sees."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from tekmemo_git.briefing import briefing
from tekmemo_git.errors import UsageError
from tekmemo_git.graph.keys import sentence
from tekmemo_git.graph.read import get_node
from tekmemo_git.mcp_server.arguments import Id, Paths, from_root
from tekmemo_git.provenance.stale import mark_stale
from tekmemo_git.provenance.why import why
from tekmemo_git.recall.absence import why_empty
from tekmemo_git.recall.entries import CHARACTERS_PER_TOKEN, DEFAULT_BUDGET, entry, shortened
from tekmemo_git.recall.lookup import find
from tekmemo_git.recall.search import Search
from tekmemo_git.records.filters import Filters, known_kind
from tekmemo_git.records.read import get_record
from tekmemo_git.rows import Row, compact_json, key_of, marks
from tekmemo_git.workspace import Workspace

Budget = Annotated[
    int, Field(ge=100, le=100_000, description="The most to return, in tokens of 4 characters")
]

_NARROWEST = 160


class Reader:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._search = workspace, Search(workspace)

    def context(
        self,
        query: Annotated[str, Field(description="The task, in a sentence")] = "",
        paths: Paths = (),
        budget: Budget = DEFAULT_BUDGET,
    ) -> str:
        """Get a briefing before you start a task: the project's standing context, the constraints
        that apply, and the decisions that bear on the task and its files."""
        paths = from_root(self._workspace, paths)
        return str(briefing(self._workspace, query, paths, budget)["text"])

    def recall(
        self,
        query: Annotated[str, Field(description="A question or some words, in any phrasing")],
        kinds: Annotated[
            Sequence[str], Field(description="Only these kinds of record, or types of node")
        ] = (),
        tags: Annotated[Sequence[str], Field(description="Only records with all these tags")] = (),
        paths: Paths = (),
        limit: Annotated[int, Field(ge=1, le=100, description="The most results")] = 8,
        budget: Budget = DEFAULT_BUDGET,
    ) -> Row:
        """Search the team's memory by words and meaning, best first. A superseded record gives
        its successor. No results means that memory knows nothing about it."""
        if not (query.strip() or kinds or tags or paths):
            raise UsageError("recall needs a query or a filter; `context` gives an overview")
        kinds = [known_kind(self._workspace, kind) for kind in kinds]
        filters = Filters(kinds, tags, from_root(self._workspace, paths))
        found = self._search.recall(query, filters, limit)
        return self._listing(budget, found["results"], mode=found["mode"])

    def why(
        self,
        path: Annotated[str, Field(description="A file or folder, from the repository's top")],
        line: Annotated[int | None, Field(ge=1, description="A line of that file")] = None,
        budget: Budget = DEFAULT_BUDGET,
    ) -> Row:
        """Find the decisions and constraints behind a file or one line of it, across renames.
        Use it before you change or delete code whose reason is not plain."""
        [path] = from_root(self._workspace, [path])
        return self._listing(budget, why(self._workspace, path, line))

    def show(self, id: Id, budget: Budget = DEFAULT_BUDGET) -> str:
        """Read one record or node with all of its fields and its stored links."""
        row = find(self._workspace, id)
        key, room = key_of(row), budget * CHARACTERS_PER_TOKEN
        whole = (get_node if "key" in row else get_record)(self._workspace, key)
        edges = self._workspace.index().with_facet("end", key)
        whole["edges"] = [" ".join([sentence(edge), *marks(edge)]) for edge in edges]
        return _clipped(compact_json(mark_stale(self._workspace, [whole])[0]), room)

    def _listing(self, budget: int, rows: list[Row], **header: str) -> Row:
        note = None if rows else why_empty(self._workspace)
        return _within(budget, rows, {**header, "note": note} if note else header)


def _clipped(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    needed = -(-len(text) // CHARACTERS_PER_TOKEN)
    notice = f"\n[Cut to fit the budget; the whole needs a budget of {needed}.]"
    return text[: limit - len(notice)] + notice


def _within(budget: int, rows: list[Row], header: Row) -> Row:
    """As many of the rows as fit, each with an equal share of the room, and what was cut."""
    limit = budget * CHARACTERS_PER_TOKEN
    entries = [_with_findings(row) for row in rows[: limit // _NARROWEST]]
    answer = _answer(header, entries, len(rows))
    width = min(limit // 5, max(_NARROWEST, limit // 2 // max(1, len(entries))))
    while len(compact_json(answer)) > limit:
        narrowed = [shortened(each, width) for each in entries]
        entries = narrowed if narrowed != entries else entries[:-1]
        answer = _answer(header, entries, len(rows))
    return answer


def _with_findings(row: Row) -> Row:
    findings = {name: row[name] for name in ("match", "via", "edge", "stale") if name in row}
    return {name: value for name, value in (entry(row) | findings).items() if value}


def _answer(header: Row, entries: list[Row], found: int) -> Row:
    cut = {"omitted": found - len(entries), "shortened": sum("shortened" in e for e in entries)}
    hint = "raise the budget, or use `show`"
    return {
        **header,
        "results": entries,
        **({"cut": {**cut, "hint": hint}} if any(cut.values()) else {}),
    }
