"""The turns of phrase with which people explain a choice, and what each is worth.

Few are enough alone: "because" also explains bugs, and "instead of" also describes their fixes.
The patterns are matched against lower-case text.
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
_IS = r"(?:is|\w+'s|seem(?:s|ed)?|feels?|be|are) (?:\w+ ){0,2}"
_THEN = r"\b(?:[^.]|\.\S){0,200}?\b"  # Later in the same sentence.
_BECAUSE = r"(?:because|since|so that|so we|to avoid|as (?:it|we|they))"
_BUT = r"(?:but|however)"
_START = r"(?:^|(?<=[.:;!] ))"
_NO_ERRAND = r"(?!(?: to| on)? (?:meet|discuss|talk|revisit|follow up|catch up|postpone|wait)\b)"

# A choice is named.
CHOICE = _cue(
    3,
    rf"(?:{_WE} (?:decided?|chose|chosen|choose|opt(?:ed)?|settled? on|agreed|elected)"
    rf"|(?:decided|opted|chose|agreed) (?:to|not|on|against|for|that)){_NO_ERRAND}",
    rf"{_WE} (?:went|going|go|stick(?:ing)?|stay(?:ing)?) with|let's (?:go|stick) with",
    rf"(?:{_WE} |{_START})(?:chose|picked|went (?:with|for)|going with|sticking with)(?! up)"
    rf"{_THEN}(?:over|instead of|rather than|{_BECAUSE})",
    rf"{_START}(?:agreed|decided):|(?:was|were) chosen|(?:the|our) decision (?:is|was|to)",
    r"we(?: will|'ll) (?:standardi[sz]e|adopt)|we(?:'re| are) (?:standardi[sz]ing|adopting)",
)
PURPOSE = _cue(2, r"deliberate(?:ly)?|intentional(?:ly)?|on purpose|by design|purpose(?:ful)?ly")
PRACTICE = _cue(
    1.5,
    rf"(?:use|using|keep|store|run|go with){_THEN}(?:instead of|rather than|over){_THEN}{_BECAUSE}",
    rf"{_WE} (?:do{_NOT} )?(?:use|keep|store|avoid|prefer|switch\w*|mov\w+ (?:to|from))"
    rf"{_THEN}{_BECAUSE}",
    rf"we(?: won't| will not) (?:support|use|allow|offer){_THEN}{_BECAUSE}",
    rf"we(?: will|'ll) use{_THEN}for (?:all|every|new)|{_START}prefer{_THEN}over",
)
CONTRAST = _cue(
    0.5,
    r"instead|rather than|in favou?r of|as opposed to|in place of|prefer\w* \S+ (?:over|to)",
    r"(?:switch|migrat)\w* (?:\S+ ){0,3}(?:from|back)|mov\w+ away|switch\w* to|use \S+ over",
    r"(?:and|,) not (?:code|a|an|the|in|on)",
)
# "Instead, we…" turns from a course that was just described to the one that was taken.
TURN = _cue(1, r"instead,|instead (?:we|let's|i)|so instead|rather than \w+ing")
RESOLVE = _cue(0.5, r"let's|we (?:will|now|just|simply)|we'll|(?:the|our) solution|approach")

# Other ways were weighed.
REJECTION = _cue(
    2.5,
    rf"(?:{_WE} (?:first |had )?|{_START})(?:considered|thought about|evaluated){_THEN}{_BUT}",
    rf"{_WE} (?:first |had )?(?:tried|looked (?:at|into))(?! to (?:repro|fix|find)){_THEN}{_BUT}",
    rf"{_WE} (?:rejected|ruled out)|(?:was|were) (?:rejected because|ruled out)",
)
ALTERNATIVE = _cue(
    2.5,
    rf"(?:(?:we|i|one) (?:can|might)|(?:we|i|one|it|this) could)(?!'t| not){_THEN}{_BUT}",
    rf"(?:would (?:be|have been) (?:nice|better|possible)|ideally|arguably|tempting"
    rf"|was going to){_THEN}{_BUT}",
    rf"{_WE} (?:first )?(?:considered|thought about|evaluated|experimented)",
    r"(?:was|were) considered",
    r"(?:an|the|one|possible|better|rejected) alternatives?|alternative(?:ly|s considered|s:)",
    r"(?:another|other|alternative|better|simpler|cleaner|one) (?:option|approach|solution|way)s?",
    r"trade-? ?offs?|downsides?|drawbacks?|compromise|at the (?:cost|expense) of|outweighs?",
    rf"\w*{_NOT}(?: \w+){{0,3}} worth|worth (?:it|the)|overkill",
)
TOLERANCE = _cue(
    1.5,
    rf"{_IS}(?:ok|okay|fine|acceptable|reasonable|enough|safe to)",
    r"negligible|caveats?|good enough|live with|no (?:\w+ )?(?:reason|point|harm|benefit)",
    rf"(?:do|did|ca|does){_NOT} (?:care|see (?:a|any|much)|have to worry|gain)",
)
COST = _cue(
    1.5,
    r"complex(?:ity)?|complicated|maintenance|maintain|burden|costs?|expensive|overhead|risky?",
    r"confusing|surprising|misleading|error[ -]prone|footgun|fragile|unsafe|slower",
    r"too (?!and|but)\w+|overly|annoying|awkward|weird|unreliable|dangerous|trick(?:y|ier)"
    r"|impossible",
)
CONCESSION = _cue(0.5, r"but|however|although|though|unfortunately")

# A reason is given.
REASON = _cue(
    1,
    r"because|since (?!\d|v\d|then|commit|version)\w+|given that|therefore|hence|thus|due to",
    r"so (?:it|they|i|let's|there|just|we(?! can))|as (?:it|we|they|this|these|there)",
)
# A cause may be a bug's, but an aim is always the author's.
OBJECTIVE = _cue(
    1,
    r"so that|so (?:\S+ ){0,3}(?:can|don't|doesn't|won't)|in order to|otherwise|(?:this|that) way",
    r"(?:to|which|this|that|and) (?:help )?(?:avoid|prevent|ensure|keep|reduce|save|guarantee)s?",
    r"for (?:consistency|security|safety|robustness|performance|compatibility)",
)
RATIONALE = _cue(
    2,
    r"(?:the|that|this|main|these|two|several|following) reason(?:s|ing)?|rationale|motivation",
    r"(?:that|this|which)(?: is|'s) why|the (?:intent|intention|point) (?:here )?is",
    r"we do (?:this|that|so)|for simplicity|to (?:be|play|stay) safe",
)
INTENT = _cue(
    1,
    rf"we (?:\w+ )?(?:do{_NOT} |never |no longer )?(?:want|wish|intend|plan)",
    rf"i (?:do|did){_NOT} want|{_WE} (?:like to|rather)",
)
AIM = _cue(3, r"our (?:\S+ )?(?:goal|aim|target) (?:for \S+ )?is|we aim (?:to|for)")

# Someone says what they find best.
TASTE = _cue(
    2,
    rf"{_WE} prefer|prefer(?:red|able)|in my opinion|imh?o|(?:house|code|coding) style",
    r"i (?:think|believe) (?:\S+ ){1,3}should",
    rf"{_IS}(?:better|safer|simpler|cleaner|best|wiser|(?:more|less) (?:natural|intrusive|invasive"
    r"|flexible|predictable|maintainable|appropriate|robust|reliable|intuitive|sensible))",
    r"conventions?|best practices?|(?:better|safer|simpler|cheaper)(?: \w+){0,2} than",
    r"(?:right|wrong|best|safest|simplest) (?:approach|solution|choice|option|way)",
)
OPINION = _cue(
    1, rf"(?:i|we) (?:do{_NOT} )?(?:\w+ )?(?:think|believe|feel)|makes? (?:\w+ )?sense|seems?"
)

# Something has to hold.
RULE = _cue(
    2,
    r"must(?! have)|(?:should|shall|may) (?:never|always)|we (?:never|always)|can(?:not|'t) ever",
    rf"(?:is|are)(?:{_NOT}| never) (?:allowed|permitted)|forbid(?:s|den)?|should \w+ not allow",
    r"from now on|going forward|(?:our|the project's) policy|as a rule|invariants?",
    rf"{_START}always \w+",
)
COMMAND = _cue(
    1.5,
    r"must (?:never|always|not|only)|from now on|(?<!not )(?:all|every) (?:\w+ ){1,3}must",
    rf"we should (?:never|always)|{_START}(?:\w+ ){{1,3}}must be \w+ed",
    rf"{_START}never (?!mind|too|seen|heard|been|had|got|\w+[^e]ed\b)\w+",
    rf"{_START}(?:always|do{_NOT}(?: ever)?) (?:use|store|commit|edit|put|deploy|expose|run) \w+",
)
NORM = _cue(1, rf"we (?:should|need to|have to|only|can't|cannot)|should{_NOT}|should only")
LIMIT = _cue(
    1.5,
    rf"(?:does|do|will){_NOT}(?: \w+)? (?:support|allow|permit|provide|let|work (?:on|with|in))",
    r"(?:not|no longer)(?: \w+)? (?:supported|maintained|compatible)|(?:only|still) supports?",
    r"(?:hit\w*|reach\w*|exceed\w*) (?:\S+ ){0,3}limits?|complian(?:t|ce)|reserved for",
    r"limitations?|limited to|unmaintained|end[ -]of[ -]life|eol|incompatible|licen[cs]ing",
    r"minimum (?:\w+ )?(?:supported|required|version)|msrv|(?:back|for)wards?[ -]compat\w*",
    r"(?:work|get)(?:s|ing)?[ -]?a?round|pin(?:s|ned|ning)?|freeze|downgrade|drop\w* support",
)
# Matters that outlast the change: what the project relies on, risks and promises.
DEPENDENCY = _cue(
    1,
    rf"(?:drop|remov|avoid|reduc|fewer|extra|rid of|pull|bring|without)\w*{_THEN}"
    r"dependenc(?:y|ies)",
    r"third[ -]party|(?:cyclic|circular) \w+|(?:import|dependency) cycles?|binary size",
)
SECURITY = _cue(
    1, r"attack\w*|malicious|vulnerab\w+|(?:in)?secure|cve|least privilege|privacy|untrusted"
)
PROMISE = _cue(
    1,
    r"breaking changes?|(?:support|versioning|retention|deprecation|release) policy|guarantees?",
    r"compatibility|stability|(?:public|stable) (?:api|interface)|principles?|guidelines?",
)
POLICY = _cue(
    0.5,
    r"by default|defaults? to|opt[ -](?:in|out)|\d+ (?:days|weeks|months|years)",
    r"for now|for the time being|until|in the meantime|long(?:er)?[ -]term",
)
# People explain at length what they had to think about.
LENGTH = Cue(1.5, re.compile(r"^(?:\S+ ){45}"))

# The work is routine, and its explanation is of little use once it is done.
DEFECT = _cue(
    -0.5, r"this (?:\w+ )?fixes|bugs?|incorrect(?:ly)?|panic\w*|crash\w*|accidentally|typos?|forgot"
)
HOUSEKEEPING = _cue(
    -1,
    r"(?:no longer|not|\w+n't) (?:needed|used|necessary)|unused|useless|left ?overs?|dead code",
    r"prepares? for|in preparation|prep work|no (?:functional|behaviou?r\w*) changes?",
    r"i(?:'m going to|'m about to|'ll)|(?:next|later|upcoming|subsequent) (?:commit|patch)\w*",
)

ANYWHERE = (
    *(CHOICE, PURPOSE, PRACTICE, CONTRAST, TURN, RESOLVE, ALTERNATIVE, TOLERANCE, COST, CONCESSION),
    *(REASON, OBJECTIVE, RATIONALE, INTENT, AIM, TASTE, OPINION, RULE, COMMAND, NORM, LIMIT),
    *(REJECTION, DEPENDENCY, SECURITY, PROMISE, POLICY, LENGTH, DEFECT, HOUSEKEEPING),
)

ROUTINE = _cue(
    -1.5,
    r"fix(?:e[sd]|up)?|bug|typos?|tests?|docs?|readme|comments?|clean[ -]?up|tidy|wip",
    r"refactor|simplify|clarify|correct(?:ly)?|clippy|flaky|extract|inline|changelog",
)
DIRECTION = _cue(
    1,
    r"(?:^|(?<=[:\]] ))(?:use|switch|prefer|adopt|keep|pin|freeze|require|forbid|disallow|ban|drop"
    r"|disable|deprecate|stop using|default|only|revert to|replace|migrate|enforce|skip|limit"
    r"|refuse|don't|do not|treat)",
)
IN_SUBJECT = (ROUTINE, DIRECTION)

# One of these is enough, even in the middle of routine work.
OUTRIGHT = frozenset({CHOICE, PRACTICE, REJECTION, COMMAND, AIM})
# Without one of these there are only hedges and connectives, which any bug story has.
TELLING = OUTRIGHT | {PURPOSE, ALTERNATIVE, RATIONALE, RULE, LIMIT, DIRECTION}
