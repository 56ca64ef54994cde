"""The turns of phrase with which people explain a choice, and what each is worth.

No cue is enough alone: "because" also explains bugs, and "instead of" also describes their fixes.
"""

import re
from typing import NamedTuple


class Cue(NamedTuple):
    weight: float
    pattern: re.Pattern[str]


Cues = frozenset[Cue]


def _cue(weight: float, *phrases: str) -> Cue:
    return Cue(weight, re.compile(rf"\b(?:{'|'.join(phrases)})(?!\w)"))


_WE = r"(?:we|i)(?:'ve|'d|'ll|'re|'m| have| had| will| are| am| would)?(?: \w+ly| also| just| now)?"
_NOT = r"(?:n't| not)"
_IN_SENTENCE = r"(?:[^.]|\.\S){0,200}?"

CHOICE = _cue(
    2.5,
    rf"{_WE} (?:decided?|chose|chosen|choose|opt(?:ed)?|settled?|agreed|picked|elected)",
    rf"{_WE} (?:went|going|go|stick(?:ing)?|stay(?:ing)?) (?:with|for)",
    r"(?:decided|opted|chose|agreed) (?:to|not|on|against|for|that)",
    r"(?:was|were) chosen|(?:the|this|our|design) decision",
    r"deliberate(?:ly)?|intentional(?:ly)?|on purpose|by design|purposely|purposefully",
)
ALTERNATIVE = _cue(
    2.5,
    rf"(?:we|i|one|it|this) (?:could|can|might)(?!'t| not){_IN_SENTENCE}(?:but|however|though)",
    rf"(?:would (?:be|have been) (?:nice|better|possible)|ideally|arguably|tempting"
    rf"|was going to){_IN_SENTENCE}(?:but|however)",
    rf"{_WE} (?:(?:first|initially|originally) )?(?:tried|considered|thought about|looked into"
    r"|evaluated|experimented|rejected|ruled out)",
    r"(?:an|the|one|possible|better) alternatives?|alternatively|alternatives? considered",
    r"(?:another|other|alternative|better|simpler|cleaner|one) (?:option|approach|solution|way)s?",
    r"trade-? ?offs?|downsides?|drawbacks?|compromise|at the (?:cost|expense) of|outweighs?",
    rf"\w*{_NOT}(?: \w+){{0,3}} worth|worth (?:it|the)|overkill|(?:was|were) rejected",
)
CONTRAST = _cue(
    1,
    r"instead|rather than|in favou?r of|as opposed to|in place of|prefer\w* \S+ (?:over|to)",
    r"(?:switch|mov|migrat)\w* (?:\S+ ){0,3}(?:from|away|back)|switch\w* to|use \S+ over",
    r"(?:and|,) not (?:code|a|an|the|in|on)",
)
# "Instead, we…" turns from a course that was just described to the one that was taken.
TURN = _cue(1, r"instead,|instead (?:we|let's|i)|so instead|rather than \w+ing")
REASON = _cue(
    1,
    r"because|since (?!\d|v\d|then|commit|version)\w+|so that|otherwise|given that",
    r"so (?:we|it|they|i|let's|there|users?|can|just|you)|as (?:it|we|they|this|these|there)",
    r"(?:to|which|this|that) (?:avoids?|prevents?|ensures?|keeps?)|in order to|therefore|hence",
)
RATIONALE = _cue(
    1.5,
    r"(?:the|that|this|main|these|two|several|following) reason(?:s|ing)?|rationale|motivation",
    r"(?:that|this|which)(?: is|'s) why|the (?:intent|intention|point) (?:here )?is",
    r"we do (?:this|that|so)|this way|that way|for simplicity|to (?:be|play|stay) safe",
)
INTENT = _cue(
    1.5,
    rf"we (?:\w+ )?(?:do{_NOT} |never |no longer )?(?:want|wish|intend|plan)",
    rf"i (?:do|did){_NOT} want|{_WE} (?:like to|rather)",
)
TASTE = _cue(
    1.5,
    rf"{_WE} prefer|prefer(?:red|able)|in my opinion|imh?o|(?:house|code|coding) style",
    r"(?:is|\w+'s|seems?|feels?|be|are) (?:\w+ ){0,2}(?:better|safer|simpler|cleaner|best|wiser"
    r"|more (?:natural|appropriate|robust|reliable|intuitive|idiomatic|sensible))",
    r"makes? (?:\w+ )?sense|conventions?|best practices?|(?:good|be) enough|acceptable",
    r"(?:right|wrong|best|safest|simplest) (?:approach|solution|choice|option|thing|way)",
)
OPINION = _cue(0.5, rf"(?:i|we) (?:do{_NOT} )?(?:think|believe|feel|see)|too \w+|overly")
RULE = _cue(
    2,
    r"must(?! have)|(?:should|shall|may|can|will) (?:never|always)|we (?:never|always)",
    r"(?:is|are)(?: not|n't| never) (?:allowed|permitted)|forbid(?:s|den)?|should (?:\w+ )?not allow",
    r"from now on|going forward|(?:our|the project's) policy|as a rule|invariants?",
)
COMMAND = Cue(1.5, re.compile(r"(?:^|[.:;] )(?:never|always|do not|don't) (?!mind)\w"))
NORM = _cue(0.5, rf"we (?:should|need to|have to|only|can't|cannot)|should{_NOT}|should only")
LIMIT = _cue(
    1.5,
    rf"(?:does|do|will){_NOT}(?: \w+)? (?:support|allow|permit|provide|let|work (?:on|with|in))",
    r"(?:not|no longer)(?: \w+)? (?:supported|maintained|available|compatible)|only supports?",
    r"limitations?|limited to|unmaintained|end[ -]of[ -]life|eol|incompatible|licen[cs]ing",
    r"minimum (?:\w+ )?(?:supported|required|version)|msrv|backwards?[ -]compatib\w+",
    r"(?:work|get)(?:s|ing)?[ -]?a?round|pin(?:s|ned|ning)?|freeze|downgrade|drop\w* support",
)
PROVISIONAL = _cue(
    0.5, r"for now|for the time being|until|in the (?:future|meantime)|long(?:er)?[ -]term"
)
COST = _cue(
    0.5,
    r"complex(?:ity)?|complicated|maintenance|maintain|burden|costs?|expensive|overhead|risky?",
    r"confusing|surprising|misleading|error[ -]prone|footgun|fragile|unsafe|slower|sensitive",
)
CONCESSION = _cue(0.5, r"but|however|although|though|unfortunately")
POLICY = _cue(0.5, r"by default|defaults? to|opt[ -](?:in|out)|\d+ (?:days|weeks|months|years)")
AIM = _cue(2, r"our (?:\S+ )?(?:goal|aim|target) is|we aim to")
DEFECT = _cue(
    -0.5, r"this (?:\w+ )?fixes|bugs?|incorrect(?:ly)?|panic\w*|crash\w*|accidentally|typos?|forgot"
)

CUES = (
    *(CHOICE, ALTERNATIVE, CONTRAST, TURN, REASON, RATIONALE, INTENT, TASTE, OPINION),
    *(RULE, COMMAND, NORM, LIMIT, PROVISIONAL, COST, CONCESSION, POLICY, AIM, DEFECT),
)

# These two are looked for in the subject only.
ROUTINE = _cue(
    -1,
    r"fix(?:e[sd]|up)?|bug|typos?|tests?|docs?|readme|comments?|clean[ -]?up|tidy|wip",
    r"refactor|simplify|clarify|correct(?:ly)?|clippy|flaky|extract|inline",
)
DIRECTION = Cue(
    1,
    re.compile(
        r"(?:^|[:\]] )(?:use|switch|prefer|adopt|keep|pin|freeze|require|forbid|disallow|ban"
        r"|drop|disable|deprecate|stop using|default|only|revert to|replace|migrate|enforce)\b"
    ),
)


def wording(text: str) -> str:
    """What the author asserts: no code, quotation, link or question."""
    text = re.sub(r"`[^`]*`|\"[^\"]*\"|“[^“”]*”|https?://\S+", "code", text.replace("’", "'"))
    return " ".join(each for each in sentences(text) if not each.endswith("?")).lower()


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.) +", text)


def cues_in(text: str, among: tuple[Cue, ...] = CUES) -> Cues:
    said = wording(text)
    return frozenset(cue for cue in among if cue.pattern.search(said))


def weigh(cues: Cues) -> float:
    return sum(cue.weight for cue in cues)


def kind_of(cues: Cues) -> str:
    if cues & {CHOICE, ALTERNATIVE}:
        return "decision"
    if cues & {RULE, COMMAND} or (LIMIT in cues and CONTRAST not in cues):
        return "constraint"
    if AIM in cues:
        return "goal"
    return "preference" if TASTE in cues and CONTRAST not in cues else "decision"
