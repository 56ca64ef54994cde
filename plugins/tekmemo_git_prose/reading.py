"""Finding the cues in a passage, and what they add up to."""

import re

from tekmemo_git_prose import cues
from tekmemo_git_prose.cues import Cue

Found = frozenset[Cue]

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


def kind_of(found: Found) -> str:
    if cues.AIM in found:
        return "goal"
    if found & {cues.CHOICE, cues.ALTERNATIVE}:
        return "decision"
    if cues.RULE in found or (cues.LIMIT in found and cues.CONTRAST not in found):
        return "constraint"
    states_a_taste = cues.TASTE in found and not found & {cues.CONTRAST, cues.DIRECTION}
    return "preference" if states_a_taste and cues.LENGTH not in found else "decision"
