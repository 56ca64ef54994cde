"""One thing that a pull request states, however often and in whatever words."""

from __future__ import annotations

from difflib import SequenceMatcher

from tekmemo_git.ingestion.statements import Statement
from tekmemo_git.model.rows import is_inferred
from tekmemo_git.records.matching import with_provenance


def distinct(found: list[Statement]) -> list[Statement]:
    """Each once, with all its sources. Marked ones come first, and absorb a guess of their text."""
    kept: dict[str, Statement] = {}
    id_of: dict[str, str] = {}
    for each in sorted(found, key=lambda each: is_inferred(each.record)):
        id_of.setdefault(each.text, each.id)
        key = id_of[each.text] if is_inferred(each.record) else each.id
        first = kept.setdefault(key, each)
        # A description or a squash that repeats a commit's statement has all the other files too.
        is_wider = each.record["paths"] and {*first.record["paths"]} <= {*each.record["paths"]}
        added = each.record | {"paths": []} if is_wider and first.record["paths"] else each.record
        kept[key] = first._replace(record=with_provenance(first.record, added))
    return list(kept.values())


def other_cuts(statements: list[Statement], guesses: list[Statement]) -> dict[str, list[Statement]]:
    """The guesses that repeat each statement, by its id.

    A squash runs texts together, so an extractor may cut the same passage from it differently.
    """
    found: dict[str, list[Statement]] = {each.id: [] for each in statements}
    for guess in (each for each in guesses if each.id not in found):
        if same := next((each for each in statements if _repeats(guess, each)), None):
            found[same.id].append(guess)
    return found


def _repeats(one: Statement, other: Statement) -> bool:
    """Whether most of the shorter one runs word for word through the longer."""
    words = one.text.split(), other.text.split()
    shared = SequenceMatcher(None, *words, autojunk=False).find_longest_match().size
    return shared * 3 >= min(map(len, words)) * 2
