"""What someone should know before a task, most important first."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, zip_longest

from tekmemo_git.index.index import Index
from tekmemo_git.recall.search import Search
from tekmemo_git.records.filters import Filters
from tekmemo_git.records.read import in_force
from tekmemo_git.rows import Row

_MATCHES = 20
# Past this many, general constraints wait behind what is relevant instead of crowding it out.
_GENERAL_FIRST = 10
_LIVE = "type = 'record' AND status IN ('active', 'proposed') AND searchable"


def applicable(search: Search, query: str, paths: Sequence[str]) -> list[Row]:
    """The constraints that apply, then the records and nodes that are relevant, each once."""
    index = search.workspace.index()
    tied = _tied(index, paths)
    matches = search.recall(query, Filters(), _MATCHES)["results"] if query else []
    related = _interleave(matches, tied) if query or paths else _recent(index)
    # A rule for these very paths applies for certain; one that the words found only may.
    certain = {record["id"] for record in tied}
    specific = sorted(
        filter(is_constraint, related), key=lambda row: (_firmness(row), row["id"] not in certain)
    )
    general = _general_constraints(index, whole_tree=not (query or paths))
    others = [row for row in related if not is_constraint(row)]
    first: dict[str, Row] = {}
    for row in chain(specific, general[:_GENERAL_FIRST], others, general[_GENERAL_FIRST:]):
        first.setdefault(row["id"], row)
    return list(first.values())


def is_constraint(row: Row) -> bool:
    return row.get("kind") == "constraint"


def _tied(index: Index, paths: Sequence[str]) -> list[Row]:
    """A successor speaks for the paths of the record that it replaced."""
    current = (each for record in index.for_paths(paths) for each in in_force(index, record))
    return sorted((record for record in current if record["tier"] == "durable"), key=_firmness)


def _interleave(matches: list[Row], tied: list[Row]) -> list[Row]:
    """What both the words and the paths found comes first; then each list takes turns."""
    tied_ids = {record["id"] for record in tied}
    both = [row for row in matches if row["id"] in tied_ids]
    return [*both, *filter(None, chain.from_iterable(zip_longest(tied, matches)))]


def _recent(index: Index) -> list[Row]:
    kinds = "kind IN ('decision', 'goal', 'preference')"
    return index.rows(f"{_LIVE} AND {kinds} ORDER BY created DESC, doc DESC LIMIT ?", _MATCHES)


def _general_constraints(index: Index, whole_tree: bool) -> list[Row]:
    """One that names no path holds everywhere."""
    found = index.rows(f"{_LIVE} AND kind = 'constraint' ORDER BY created DESC, doc DESC")
    wanted = [record for record in found if whole_tree or not record["paths"]]
    return sorted(wanted, key=lambda record: (_firmness(record), bool(record["paths"])))


def _firmness(record: Row) -> tuple[bool, bool]:
    """Sorts what a person wrote before what was inferred, and what holds before proposals."""
    return bool(record["metadata"].get("inferred")), record["status"] != "active"
