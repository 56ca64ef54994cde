"""One thing that a pull request states, however often and in whatever words."""

from __future__ import annotations

from difflib import SequenceMatcher
from typing import NamedTuple

from tekmemo_git.ingestion.prose.extract import is_inferred
from tekmemo_git.model.rows import Row, content_id, statement
from tekmemo_git.records.write import with_provenance


class Statement(NamedTuple):
    record: Row
    where: str  # Such as "the description". Messages give this, and never the text.
    rewordings: tuple[Statement, ...] = ()  # What a backfill makes of it in the merge commit.

    @property
    def box(self) -> str:
        """Names its box in the comment, whichever id memory gives the record."""
        return content_id(self.record.get("kind", "note"), self.record["content"])

    @property
    def text(self) -> str:
        return statement(self.record["content"])


def distinct(found: list[Statement]) -> list[Statement]:
    """Each once, with all its sources. Marked ones come first, and absorb a guess of their text."""
    kept: dict[str, Statement] = {}
    box_of: dict[str, str] = {}
    for each in sorted(found, key=lambda each: is_inferred(each.record)):
        box_of.setdefault(each.text, each.box)
        box = box_of[each.text] if is_inferred(each.record) else each.box
        first = kept.setdefault(box, each)
        kept[box] = first._replace(record=with_provenance(first.record, each.record))
    return list(kept.values())


def with_rewordings(statements: list[Statement], guesses: list[Statement]) -> list[Statement]:
    """Give each guess to the statement that it repeats.

    A squash runs texts together, so an extractor may cut the same passage from it differently.
    """
    found = {each.box: each for each in statements}
    for guess in (each for each in guesses if each.box not in found):
        if same := next((each for each in found.values() if _repeats(guess, each)), None):
            found[same.box] = same._replace(rewordings=(*same.rewordings, guess))
    return list(found.values())


def _repeats(one: Statement, other: Statement) -> bool:
    """Whether most of the shorter one runs word for word through the longer."""
    words = one.text.split(), other.text.split()
    shared = SequenceMatcher(None, *words, autojunk=False).find_longest_match().size
    return shared * 3 >= min(map(len, words)) * 2
