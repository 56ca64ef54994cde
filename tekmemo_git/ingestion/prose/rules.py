"""The rules in a list of them, as AGENTS.md and style guides have."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tekmemo_git.ingestion.prose.blocks import CHECKBOX, Block
from tekmemo_git.model.rows import Json

RULES_FILE = re.compile(
    r"(?i)(?:^|/)(?:(?:agents?|claude|gemini|conventions|style(?:.?guide)?|guidelines|rules)\.\w+"
    r"|\.\w+rules|.*instructions\.md|.*\.mdc|.*/rules/.*)$"
)
_RULES_HEADING = re.compile(
    r"(?i)\b(?:rules|conventions|guidelines|constraints|standards|polic(?:y|ies)|invariants)\b"
)
_LABELLED = re.compile(
    r"\W*(?:FORBIDDEN|PROHIBITED|REQUIRED|MANDATORY|RULE|IMPORTANT|CRITICAL|NEVER|ALWAYS|ONLY"
    r"|MUST|DO NOT|DON['’]T)\b"
)
_BINDING = re.compile(
    r"(?i)\b(?:must|never|always|only|requires?|required|should(?:n['’]t)?|shall|do not|don['’]t"
    r"|forbidden|mandatory|not allowed|avoid|prefer|needs?|instead of|rather than"
    r"|max(?:imum)?)\b|, not "
)
_ORDER = re.compile(
    r"(?i)(?:^|[.:;,] )(?:add|ask|call|catch|check|commit|conform|define|document|ensure|follow"
    r"|handle|include|keep|limit|log|make|mark|name|no|pass|pin|place|put|raise|remove|return|run"
    r"|set|store|test|treat|update|use|validate|verify|wrap|write) "
)
# Most paragraphs only describe, so one is a rule only if it opens as one.
_OPENS_AS_A_RULE = re.compile(r"(?:Always|Never|Avoid|Prefer|Do not|Don['’]t) \S+ \S")
# Without this, the items beneath such a heading would say the opposite.
_TURNING = re.compile(
    r"(?i)\W*(?:(?:you |we )?(?:must |should )?(?:never|not|don['’]?ts?|do not|avoid|always)"
    r"(?: do)?(?: these| this| the following)?|forbidden\b.*|prohibited\b.*|anti-?patterns"
    r"|(?:things|what) (?:to avoid|not to do))\W*"
)
_EMPHASIS = re.compile(r"(`[^`]*`)|\*\*|\[([^][]+)\]\([^()\s]+\)")
_CONFIDENCE = 0.7


def take_rules(blocks: list[Block], is_rules_file: bool) -> tuple[list[Json], list[Block]]:
    """The rules as record inputs, and the rest of the text."""
    rules: list[Json] = []
    rest = []
    for block, lead_in, is_among_rules in _with_context(blocks, is_rules_file):
        text = _EMPHASIS.sub(lambda found: found[1] or found[2] or "", block.text)
        said = re.sub("`[^`]*`", "code", text)
        is_item = block.type == "item" and not CHECKBOX.match(text) and not text.endswith("?")
        is_rule = (
            _BINDING.search(said) or _ORDER.search(said)
            if is_item
            else block.type == "paragraph" and _OPENS_AS_A_RULE.match(said)
        )
        if is_item and lead_in and not _LABELLED.match(said.upper()):
            rules.append({"kind": "constraint", "content": f"{lead_in}: {text}"})
        elif (is_item or block.type == "paragraph") and _LABELLED.match(said):
            rules.append({"kind": "constraint", "content": text})
        elif is_among_rules and is_rule and not _TURNING.fullmatch(text):
            kind = "preference" if said.lower().startswith("prefer") else "constraint"
            guess = {"confidence": _CONFIDENCE, "metadata": {"inferred": True}}
            rules.append({"kind": kind, "content": text, **guess})
        else:
            rest.append(block)
    return rules, rest


def _with_context(blocks: list[Block], is_rules_file: bool) -> Iterator[tuple[Block, str, bool]]:
    """Each block, with what its heading puts before it, and whether rules are expected."""
    lead_in, rules_level = "", None
    for block in blocks:
        if block.type != "item":
            lead_in = block.text.strip("*: ") if _TURNING.fullmatch(block.text) else ""
        if block.type == "heading":
            level = block.level or 9
            rules_level = rules_level if rules_level and rules_level < level else None
            rules_level = rules_level or (level if _RULES_HEADING.search(block.text) else None)
        yield block, lead_in, is_rules_file or bool(rules_level or lead_in)
