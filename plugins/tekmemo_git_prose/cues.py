"""The turns of phrase with which people explain a choice, and what each is worth.

No cue is enough alone: "because" also explains bugs, and "instead of" also describes their fixes.
"""

import re
from typing import NamedTuple


class Cue(NamedTuple):
    weight: float
    pattern: re.Pattern[str]


def _cue(weight: float, *phrases: str) -> Cue:
    return Cue(weight, re.compile(rf"\b(?:{'|'.join(phrases)})(?!\w)"))


_WE = r"(?:we|i)(?:'ve|'d|'ll|'re|'m| have| had| will| are| am| would)?(?: \w+ly| also| just| now)?"
_NOT = r"(?:n't| not)"
_GAP = r"(?:[^.]|\.\S){0,200}?"

CHOICE = _cue(
    2.5,
    rf"{_WE} (?:decided?|chose|chosen|choose|opt(?:ed)?|settled?|agreed|picked|elected)",
    rf"{_WE} (?:went|going|go|stick(?:ing)?|stay(?:ing)?) with",
    r"(?:decided|opted|chose|agreed) (?:to|not|on|against|for|that)",
    r"(?:was|were) chosen|(?:the|this|our|design) decision",
    r"deliberate(?:ly)?|intentional(?:ly)?|on purpose|by design|purposely|purposefully",
)
ALTERNATIVE = _cue(
    2.5,
    rf"(?:we|i|one|you|it|this) (?:could|can|might)(?!'t| not){_GAP}(?:but|however)",
    rf"{_WE} (?:(?:first|initially|originally) )?(?:tried|considered|thought about|looked into"
    r"|evaluated|experimented|rejected|ruled out)",
    r"(?:an|the|one|possible) alternatives?|alternatively|alternatives? considered",
    r"(?:another|other|alternative|better|simpler|cleaner) (?:option|approach|solution|way)s?",
    r"trade-? ?offs?|downsides?|drawbacks?|compromise|at the (?:cost|expense) of|outweighs?",
    rf"(?:is|are|was|seem|'s)?{_NOT}(?: \w+)? worth|worth (?:it|the)|overkill",
)
CONTRAST = _cue(
    1,
    r"instead|rather than|in favou?r of|as opposed to|in place of|prefer\w* \S+ (?:over|to)",
    r"(?:switch|mov|migrat)\w+ (?:\S+ ){0,3}(?:from|away|back)|switch\w* to|use \S+ over",
)
REASON = _cue(
    1,
    r"because|since (?:it|we|they|th\w+|i|a|an|code|all|most|some)|so that|otherwise",
    r"so (?:we|it|they|i|let's|there|users?)|as (?:it|we|they|this|these|there)",
    r"(?:to|which|this|that) (?:avoids?|prevents?|ensures?|keeps?)|in order to|therefore|hence",
)
RATIONALE = _cue(
    1.5,
    r"(?:the|that|this|main|these|two|several|following) reason(?:s|ing)?|rationale|motivation",
    r"(?:that|this|which)(?: is|'s) why|the (?:idea|intent|intention|point) (?:here )?is",
)
INTENT = _cue(
    1.5,
    rf"we (?:\w+ )?(?:do{_NOT} |never |no longer )?(?:want|wish|intend|plan|aim)",
    rf"i (?:do|did){_NOT} want|{_WE} (?:like to|rather)",
)
TASTE = _cue(
    1.5,
    rf"{_WE} prefer|prefer(?:red|able)|in my opinion|imh?o|(?:house|code|coding) style",
    r"(?:is|'s|seems?|feels?|be|are) (?:\w+ ){0,2}(?:better|safer|simpler|cleaner|best|wiser"
    r"|more (?:natural|appropriate|robust|reliable|intuitive|idiomatic|sensible))",
    r"makes? (?:\w+ )?sense|conventions?|best practices?|good enough|acceptable",
)
RULE = _cue(
    2,
    r"must(?! have| be a (?:bug|typo))|(?:should|shall|may|can|will) (?:never|always)",
    r"we (?:never|always)|(?:is|are)(?: not|n't| never) (?:allowed|permitted)|forbidden",
    r"from now on|going forward|(?:our|the project's) policy|as a rule|invariants?",
)
COMMAND = Cue(2, re.compile(r"(?:^|[.:;] |^- )(?:never|always|do not|don't) (?!mind)\w"))
NORM = _cue(0.5, rf"we (?:should|need to|have to|only|can't|cannot)|should{_NOT}|should only")
LIMIT = _cue(
    1.5,
    rf"(?:does|do|will){_NOT}(?: \w+)? (?:support|allow|permit|provide|work (?:on|with|in))",
    r"(?:not|no longer)(?: \w+)? (?:supported|maintained|available|compatible)|only supports?",
    r"limitations?|unmaintained|end[ -]of[ -]life|eol|incompatible|work(?:s|ing)?[ -]?around",
    r"minimum (?:supported|required)|msrv|backwards?[ -]compatib\w+|breaking change",
    r"pin(?:s|ned|ning)?|freeze|downgrade|hold back|drop(?:s|ping)? support",
)
PROVISIONAL = _cue(
    0.5, r"for now|for the time being|until|in the (?:future|meantime)|long[ -]term|eventually"
)
COST = _cue(
    0.5,
    r"complexity|maintenance|maintain|burden|costs?|expensive|overhead|risky?|security|fragile",
    r"confusing|surprising|error[ -]prone|footgun|consistent|consistency|performance",
)
AIM = _cue(2, r"(?:our|the) (?:\S+ )?(?:goal|aim|target|plan) is|we aim to")

CUES = (
    *(CHOICE, ALTERNATIVE, CONTRAST, REASON, RATIONALE, INTENT, TASTE),
    *(RULE, COMMAND, NORM, LIMIT, PROVISIONAL, COST, AIM),
)

# Subjects of routine work, whose explanations are seldom of use once it is done.
ROUTINE = _cue(
    -1,
    r"fix(?:e[sd]|up)?|bug|typos?|tests?|docs?|readme|changelog|comments?|clean ?up|tidy|lint",
    r"refactor|simplify|clarify|correct(?:ly)?|wip|warnings?|clippy|flaky",
)


def wording(text: str) -> str:
    """What the author asserts: no code, quotation, link or question."""
    text = re.sub(r"`[^`]*`|\"[^\"]*\"|“[^“”]*”|https?://\S+", "code", text.replace("’", "'"))
    return " ".join(each for each in sentences(text) if not each.endswith("?")).lower()


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.) +", text)


def cues_in(text: str) -> frozenset[Cue]:
    said = wording(text)
    return frozenset(cue for cue in CUES if cue.pattern.search(said))


def weigh(cues: frozenset[Cue]) -> float:
    return sum(cue.weight for cue in cues)


def kind_of(cues: frozenset[Cue]) -> str:
    if cues & {CHOICE, ALTERNATIVE}:
        return "decision"
    if cues & {RULE, COMMAND} or (LIMIT in cues and CONTRAST not in cues):
        return "constraint"
    if AIM in cues:
        return "goal"
    return "preference" if TASTE in cues and CONTRAST not in cues else "decision"
