"""Finding the cues and words of a passage, and what they add up to."""

import json
import re
from functools import cache
from pathlib import Path

from tekmemo_git_prose import cues
from tekmemo_git_prose.cues import Cue

Found = frozenset[Cue]

THRESHOLD = 2.5
WEIGHTS_FILE = Path(__file__).with_name("words.json")

# Below the threshold, so that vocabulary alone never makes a record.
_MOST_FROM_WORDS = 2
_DOUBT = 0.5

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


def words_in(text: str) -> set[str]:
    return set(re.findall(r"[a-z']+", wording(text)))


def score(found: Found, text: str) -> float:
    """The evidence that `text`, with these cues, is worth remembering."""
    doubt = _DOUBT if found.isdisjoint(cues.TELLING) else 0
    total = weigh(found) + _leaning(text) - doubt
    return max(total, THRESHOLD) if found & cues.OUTRIGHT else total


def _leaning(text: str) -> float:
    """Above zero for the vocabulary of decisions, and below it for that of routine work."""
    total = sum(_word_weights().get(word, 0) for word in sorted(words_in(text)))
    return max(-_MOST_FROM_WORDS, min(total, _MOST_FROM_WORDS))


@cache
def _word_weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))


def confidence(evidence: float) -> float:
    return round(0.5 + 0.05 * (evidence - THRESHOLD), 2)


def kind_of(found: Found, in_subject: Found) -> str:
    """A constraint is shown to whoever touches its files, so it takes plain evidence."""
    is_brief = cues.LENGTH not in found
    if cues.AIM in found:
        return "goal"
    if cues.COMMAND in found or in_subject & {cues.RULE, cues.LIMIT}:
        return "constraint"
    if found & {cues.CHOICE, cues.ALTERNATIVE, cues.CONTRAST, cues.DIRECTION} or not is_brief:
        return "decision"
    if found & {cues.RULE, cues.LIMIT}:
        return "constraint"
    return "preference" if cues.TASTE in found else "decision"
