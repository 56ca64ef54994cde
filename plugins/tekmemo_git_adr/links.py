"""Which ADR replaces which. Either of the two may be the only one to say so."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from tekmemo_git_adr import status
from tekmemo_git_adr.adr import Adr

_ITSELF = r"\bthis (?:adr|decision|record|document) "
_REPLACES = re.compile(
    rf"(?:^[\W_]*|[.;,(—–-] ?|{_ITSELF}(?:\w+ly )?)"
    r"(?:super[sc]edes|replaces|obsoletes|remplace)\b(.*)",
    re.I,
)
_REPLACED_BY = re.compile(rf"(?:{status.SUPERSEDED_BY})(.*)", re.I)
# "Supersedes the engine choice in ADR 7" leaves the rest of that record in force.
_ONE_ASPECT = re.compile(
    r"^\W*(?:the|its|some|one)\b(?! (?:previous|earlier|old|original|adr|decision (?:in|of))\b)"
    r"|\b(?:only|stands?|amends|decision #?\d)\b",
    re.I,
)
_END_OF_CLAUSE = re.compile(r"; |(?<!\d)\. (?=[A-Z])|(?i:\b(?:amended|super[sc]ede[sd]) )")
_LINK_SECTION = re.compile(r"links?|related.*|references|more information|super[sc]ede.*")
_NUMBER = re.compile(
    r"(?:\b(?:ADR|A?D|DR|DEC|Decision)[\s_#-]*|^[\W_]*|(?:,|\band|&) \W*)"
    r"(\d{1,6})(?![\d/]|-\d\d-)",
    re.I,
)


class Links:
    def __init__(self, adrs: list[Adr]) -> None:
        self._pairs: list[tuple[Adr, Adr]] = []
        for adr in adrs:
            lines = _link_lines(adr)
            older = [each for each in _mentions(_REPLACES, lines) if not _ONE_ASPECT.search(each)]
            self._pairs += [(old, adr) for old in _named(older, adr, adrs)]
            self._pairs += [(adr, new) for new in _named(_mentions(_REPLACED_BY, lines), adr, adrs)]
        self._pairs = [(old, new) for old, new in self._pairs if not _stands_in_part(old)]

    def predecessors(self, adr: Adr) -> list[tuple[Path, str]]:
        return sorted({old.key for old, new in self._pairs if new is adr})

    def status_of(self, adr: Adr) -> str:
        """Its own status, unless a record that came into force has replaced it."""
        successors = (new.own_status for old, new in self._pairs if old is adr)
        is_replaced = any(each in ("active", "superseded") for each in successors)
        return "superseded" if is_replaced and adr.own_status != "rejected" else adr.own_status


def _link_lines(adr: Adr) -> list[str]:
    """The lines in which an ADR may speak of its own links, and not of other records'."""
    document = adr.document
    linking = (each for each in document.sections if _LINK_SECTION.fullmatch(each.name))
    texts = (
        *(f"{name} {value}" for name, value in document.fields.items()),
        *(f"{each.name} {each.prose.strip()}" for each in linking),
        *(
            line
            for each in document.sections
            for line in re.findall(f"(?i){_ITSELF}.*", each.prose)
        ),
        # A wrapped line may part "Superseded by" from the link.
        re.sub(r"(?<=\w)\n(?=\[|ADR)", " ", adr.stated_status),
        document.lead.prose,
    )
    return [line for text in texts for line in text.split("\n") if not status.PARTLY.search(line)]


def _mentions(phrase: re.Pattern[str], lines: list[str]) -> list[str]:
    said = (found[1] for line in lines if (found := phrase.search(line)))
    return [unquote(_END_OF_CLAUSE.split(each)[0]) for each in said]


def _named(mentions: list[str], source: Adr, adrs: list[Adr]) -> Iterator[Adr]:
    others = [adr for adr in adrs if adr is not source] if mentions else []
    for mention in mentions:
        named = _by_name(mention, others) or _by_number(mention, others)
        # Numbers repeat from one log to the next, so a match in another counts only if alone.
        beside = [adr for adr in named if adr.folder == source.folder]
        beside = [adr for adr in beside if adr.file == source.file] or beside
        yield from beside or (named if len(named) == 1 else [])


def _by_name(mention: str, adrs: list[Adr]) -> list[Adr]:
    words = {re.sub(r"\.[a-z]*\.?$", "", word) for word in re.findall(r"[\w.+-]+", mention)}
    named = [adr for adr in adrs if adr.name in words and not adr.name.isalnum()]
    return named or [adr for adr in adrs if adr.title.lower() == mention.strip(' .:*`_"').lower()]


def _by_number(mention: str, adrs: list[Adr]) -> list[Adr]:
    numbers = set(map(int, _NUMBER.findall(mention)))
    return [adr for adr in adrs if adr.number in numbers]


def _stands_in_part(adr: Adr) -> bool:
    said = adr.stated_status.lower()
    return adr.own_status == "active" and "super" in said and bool(status.PARTLY.search(said))
