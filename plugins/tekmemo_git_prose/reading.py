"""Finding the cues in a passage, and what they add up to."""

import re

from tekmemo_git_prose import cues
from tekmemo_git_prose.cues import Cue

Found = frozenset[Cue]

THRESHOLD = 2.5

_NOT_ASSERTED = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^“”]*”|https?://\S+")
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.) +")


def sentences(text: str) -> list[str]:
    return _BETWEEN_SENTENCES.split(text)


def wording(text: str) -> str:
    """What the author asserts: no code, quotation, link or question."""
    plain = _NOT_ASSERTED.sub("code", text.replace("’", "'"))
    return " ".join(each for each in sentences(plain) if not each.endswith("?")).lower()


def cues_in(text: str, among: tuple[Cue, ...] = cues.ANYWHERE) -> Found:
    said = wording(text)
    return frozenset(cue for cue in among if cue.pattern.search(said))


def weigh(found: Found) -> float:
    return sum(cue.weight for cue in found)


def confidence(found: Found) -> float:
    doubt = 0.1 if found.isdisjoint(cues.TELLING) else 0
    return round(0.5 + 0.1 * (weigh(found) - THRESHOLD) - doubt, 2)


def kind_of(found: Found, in_subject: Found) -> str:
    """A constraint is shown to whoever touches its files, so it takes plain evidence."""
    is_brief = cues.LENGTH not in found
    if cues.AIM in found:
        return "goal"
    if cues.STRICTNESS in found or in_subject & {cues.RULE, cues.LIMIT}:
        return "constraint"
    if found & {cues.CHOICE, cues.ALTERNATIVE, cues.CONTRAST, cues.DIRECTION} or not is_brief:
        return "decision"
    if found & {cues.RULE, cues.LIMIT}:
        return "constraint"
    return "preference" if cues.TASTE in found else "decision"
