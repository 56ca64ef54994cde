"""The names under which a stored node appears in other text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tekmemo_git.graph import technologies
from tekmemo_git.graph.node_types import BUILT_IN, canonical
from tekmemo_git.index.terms import UNSPACED
from tekmemo_git.model.people import person
from tekmemo_git.model.rows import NodeRow

MAX_WORDS = 6
# Accents and Indic vowels belong to their word, as they do in the index.
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff])+(?:\+\+|#)?")
_KINDS = {*BUILT_IN, "initiative", "service", "svc", "team", "lib", "library", "repo"} - {"user"}
# The key of one of these sums up a statement: `decision_auth` is not what "auth" means.
_STATEMENTS = ("decision", "fact", "preference")
# One of these is written with a capital, which tells Mark from a mark.
_PROPER = ("user", "person", "organization", "location", "product", "project", "group", "event")
_TOO_GENERAL = {
    *("all", "and", "any", "app", "code", "data", "for", "main", "new", "not", "old", "one"),
    *("service", "system", "team", "test", "that", "the", "this", "two", "use", "with"),
}


def words(text: str) -> list[str]:
    """Each character is a word in a script that has no spaces."""
    if not text.isascii():
        text = re.sub(UNSPACED, lambda run: f" {' '.join(run[0])} ", text)
    return _WORD.findall(text)


def plain(text: str) -> str:
    """The form in which two spellings of a name are equal."""
    return " ".join(words(text)).lower()


def names_of(node: NodeRow) -> Iterator[tuple[str, bool]]:
    """Each plain name, and whether it counts only when written with a capital."""
    for name in dict.fromkeys(map(plain, _spellings(node))):
        single = " " not in name
        if single and (name in _TOO_GENERAL or name.isdigit() or node["node_type"] in _STATEMENTS):
            continue
        if name.count(" ") < MAX_WORDS and (len(name) > 2 or technologies.by_name(name)):
            yield name, single and (node["node_type"] in _PROPER or technologies.is_also_word(name))


def spoken_name(node: NodeRow) -> str:
    """What people call it: "Sarah Chen" for `person_sarah_chen`."""
    name = next(_given_names(node), node["key"])
    spaced = name.replace("_", " ") if name in node["key"] else name
    is_proper = node["node_type"] in ("person", "organization", "location") and spaced.islower()
    return technologies.by_name(spaced) or (spaced.title() if is_proper else spaced)


def _spellings(node: NodeRow) -> Iterator[str]:
    aliases = node["data"].get("aliases")
    others = aliases[:20] if isinstance(aliases, list) else ()
    for name in (node["key"], *_given_names(node), *(x for x in others if isinstance(x, str))):
        yield name
        yield technologies.by_name(name.replace("_", " ")) or name


def _given_names(node: NodeRow) -> Iterator[str]:
    if isinstance(name := node["data"].get("name"), str) and name.strip():
        yield name
    author_key, author_name = person(node.get("author", ""))
    if author_key == node["key"]:
        yield author_name
    prefix, *rest = re.split("[_:-]", node["key"], maxsplit=1)
    if canonical(prefix) in (*_KINDS, node["node_type"]):
        yield from filter(None, rest)
