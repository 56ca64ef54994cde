"""The many ways in which an ADR says where it stands."""

from __future__ import annotations

import re

NAMES = re.compile(
    r"(?:(?:adr|decision|current) )?(?:status|state)|statut|état|estado|stato|статус|状态|狀態"
    r"|ステータス|状態|상태"
)
PARTLY = re.compile(
    r"\bpart(?:ly|ial\w*|s)?\b|\bportions?\b|\bsections? \d|§|teilweise|parcial|部分", re.I
)
SUPERSEDED_BY = (
    r"(?:super[sc]e+ded|replaced|obsoleted|overridden)[ _-]by|deprecated (?:by|in favou?r of)"
    r"|remplacée? par|ersetzt durch|reemplazad[ao] por|substituíd[ao] por"
)

_WORDS = {
    "superseded": r"super[sc]e+ded|replaced|remplac[ée]|ersetzt|abgelöst|reemplazad|sustituid"
    r"|substitu[ií]d|заменен|取代|替代|置き?換|대체",
    "rejected": r"rejected|declined|refused|denied|not (?:accepted|approved|adopted)|won'?t (?:do|fix)"
    r"|rejet[ée]|refus[ée]|abgelehnt|verworfen|rechazad|rejeitad|отклон|拒绝|否决|却下|거부",
    "withdrawn": r"deprecated|obsol[eè]t|withdrawn|abandon|retired|cancell?ed|revoked|reverted|outdated"
    r"|archived|inactive|d[ée]pr[ée]ci|veraltet|устарел|弃用|废弃|廃止|非推奨|폐기",
    "proposed": r"propos|draft|pending|wip\b|open\b|on hold|(?:in |under )?review\b|rfc\b|tbd\b|deferred"
    r"|postponed|provisional|in progress|(?:in |under )?discussion|awaiting|submitted|not yet"
    r"|brouillon|en cours|vorgeschlagen|entwurf|propuest|borrador|предлож|提议|提案|草案|讨论|제안",
    "active": r"accept|approv|adopt|implemented|decided|agreed|active|done|complete|final|amended"
    r"|ratified|in use|valid[ée]|approuv|akzeptiert|angenommen|aceptad|aprobad|aceit|aprovad|accettat"
    r"|принят|通过|完成|接受|采纳|承認|採用|승인|채택",
}
_STATUS_WORD = re.compile(
    "(?<![a-z])(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _WORDS.items()) + ")", re.I
)
_REPLACED = re.compile(rf"(?:{SUPERSEDED_BY})(?![\W_]*(?:n/?a|none|nothing|tbd)?[\W_]*$)", re.I)
_DATED = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?")
_WITHDRAWN_TEXT = re.compile(
    r"~~.*?~~|^\s*[*-] \[ \].*|\]\([^()\s]*(?<![a-z]-)\.(?:md|rst|adoc)\)", re.M
)


def classify(said: str) -> str | None:
    """The record status for an ADR's own words, or None if they name no status."""
    lines = _WITHDRAWN_TEXT.sub("", said).split("\n")
    if any(_REPLACED.search(line) and not PARTLY.search(line) for line in lines):
        return "superseded"
    stated = [(line, status) for line in lines if (status := _status_of(line))]
    if not stated:
        return None
    # A dated list is a history; any other lines after the first only comment on it.
    history = [(date[0], status) for line, status in stated if (date := _DATED.search(line))]
    if len(history) > 1 or (history and _DATED.search(stated[-1][0]) and len(stated[-1][0]) < 40):
        return sorted(history, key=lambda entry: entry[0])[-1][1]
    return stated[0][1]


def _status_of(line: str) -> str | None:
    latest = re.split(r"->|→|=>", line)[-1]
    found = _STATUS_WORD.search(latest) or _STATUS_WORD.search(line)
    if found and found.lastgroup in ("superseded", "withdrawn") and PARTLY.search(line):
        return "active"
    return found.lastgroup if found else None
