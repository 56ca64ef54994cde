"""What a commit message, pull request description or comment is worth remembering for."""

from __future__ import annotations

import re
from collections.abc import Mapping

from tekmemo_git.evidence.messages import is_bot, is_generated
from tekmemo_git.ingestion.prose.cleaning import clean_prose
from tekmemo_git.ingestion.prose.documents import as_markdown
from tekmemo_git.ingestion.prose.markers import take_marked
from tekmemo_git.ingestion.prose.rules import RULES_FILE, take_rules
from tekmemo_git.model.encoding import statement
from tekmemo_git.model.rows import Json
from tekmemo_git.plugins.manager import Plugins

# Always below a person's own word, and above the line where a record turns transient.
_LOWEST_CONFIDENCE, _USUAL_CONFIDENCE, _HIGHEST_CONFIDENCE = 0.45, 0.6, 0.75
_SHARED_WORDS = 0.6


def extract(
    text: str,
    plugins: Plugins,
    settings: Mapping[str, str],
    *,
    author: str = "",
    document: str | None = None,
) -> list[Json]:
    """Record inputs for `text`: marked statements as written, then those inferred from prose.

    `document` is its name, if it is a file and not a message.
    """
    if is_bot(author) or is_generated(text):
        return []
    marked, rest = take_marked(text if document is None else as_markdown(text, document))
    if document is not None:
        rules, rest = take_rules(rest, bool(RULES_FILE.search(document)))
        marked += rules
    prose = clean_prose(rest)
    guesses = plugins.first("memo_extract", text=prose, settings=settings) if prose else None
    inferred = [_as_inferred(each) for each in guesses or () if _is_news(each, marked)]
    distinct: dict[str, Json] = {}
    for record in marked + inferred:
        distinct.setdefault(statement(record["content"]), record)
    return list(distinct.values())


def _as_inferred(guess: Json) -> Json:
    """A guess may not supersede anything or pick its own id, whichever plugin made it."""
    confidence = guess.get("confidence") or _USUAL_CONFIDENCE
    return {
        **{name: guess[name] for name in ("kind", "title", "content", "tags") if guess.get(name)},
        "confidence": min(max(confidence, _LOWEST_CONFIDENCE), _HIGHEST_CONFIDENCE),
        "metadata": {**guess.get("metadata", {}), "inferred": True},
    }


def _is_news(guess: Json, marked: list[Json]) -> bool:
    """False for prose that only explains what its author went on to mark."""
    said = _long_words(guess.get("content") or "")
    return bool(guess.get("content")) and not any(
        len(said & words) >= _SHARED_WORDS * len(words) > 0
        for words in (_long_words(each["content"]) for each in marked)
    )


def _long_words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))
