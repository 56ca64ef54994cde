"""Whether one record can stand in for another.

Similarity cannot decide this: "use X" and "never use X" are as similar as two texts get. So two
records are the same only when every difference between them is known to be harmless.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal

from tekmemo_git.consolidate.spelling import same_word
from tekmemo_git.consolidate.wording import Claim, claims
from tekmemo_git.model.encoding import statement, union
from tekmemo_git.model.rows import MAX_LIST, RecordRow

# Where spelling is the subject, `user` and `users` are two decisions.
_ABOUT_SPELLING = re.compile(
    r"\b(?:nam(?:e|ing)|called|spell|singular|plural"
    r"|prefix|suffix|keyword|capital|upper|lower|case|casing)",
    re.IGNORECASE,
)
# The word beside one of these is likely its name.
_NAMED_THING = re.compile(
    "(?:table|column|field|label|branch|folder|dir|directory|package|module|library|variable"
    "|schema|service|topic|bucket|queue|endpoint|route|collection|index|group|role|key|flag)(?:e?s)?",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"`([^`]+)`|\"([^\"]+)\"|“([^“”]+)”|\B'([^']+)'\B")
# After one of these, a reason may go on to limit the claim.
_LIMITS = frozenset(("but", "except", "unless", "until", "only", "if", "however", "though"))


def stands_in_for(kept: RecordRow, other: RecordRow) -> bool:
    """True if retiring `other` in favour of `kept` loses nothing."""
    return (
        kept["status"] == other["status"] == "active"
        and other["kind"] in (kept["kind"], "note")
        and other["tier"] in (kept["tier"], "transient")
        and _titles_agree(kept, other)
        and says_all_of(kept["content"], other["content"])
    )


def has_room_for(kept: RecordRow, other: RecordRow) -> bool:
    names: tuple[Literal["tags", "sourceRefs", "paths"], ...] = ("tags", "sourceRefs", "paths")
    lists = (union([*kept[name]], [*other[name]]) for name in names)
    return len(kept["supersedes"]) < MAX_LIST and all(len(each) <= MAX_LIST for each in lists)


def says_all_of(text: str, other: str) -> bool:
    """The same claims in the same order, with the same reasons or fuller ones."""
    if "```" in text + other or "\n    " in text + other:
        return text.strip() == other.strip()  # In code, even white space may matter.
    ours, theirs = claims(text), claims(other)
    if not ours or len(ours) != len(theirs):
        return statement(text) == statement(other)
    if any(len(one.words) != len(two.words) for one, two in zip(ours, theirs, strict=True)):
        return False  # As most are, and the rest is slower.
    exact = bool(_ABOUT_SPELLING.search(text))
    covered = all(_covers(*pair, exact) for pair in zip(ours, theirs, strict=True))
    return covered and _keeps_quotations(statement(text), statement(other))


def _titles_agree(kept: RecordRow, other: RecordRow) -> bool:
    return "title" not in kept or "title" not in other or says_all_of(kept["title"], other["title"])


def _covers(ours: Claim, theirs: Claim, exact: bool) -> bool:
    shared, added = ours.reason[: len(theirs.reason)], ours.reason[len(theirs.reason) :]
    return (
        _same(ours.words, theirs.words, exact)
        and _same(shared, theirs.reason, exact)
        and _LIMITS.isdisjoint(word.lower() for word in added)
    )


def _same(first: Sequence[str], second: Sequence[str], exact: bool) -> bool:
    return len(first) == len(second) and all(
        ours.strip("`") == theirs.strip("`")
        or (not exact and same_word(ours, theirs) and not _is_a_name(first, at))
        for at, (ours, theirs) in enumerate(zip(first, second, strict=True))
    )


def _is_a_name(words: Sequence[str], at: int) -> bool:
    beside = (*words[max(at - 1, 0) : at], *words[at + 1 : at + 2])
    return any(map(_NAMED_THING.fullmatch, beside))


def _keeps_quotations(text: str, other: str) -> bool:
    return all("".join(groups) in text for groups in _QUOTED.findall(other))
