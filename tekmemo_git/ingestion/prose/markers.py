"""Statements that their author marked, which are taken as written."""

from __future__ import annotations

import re

from tekmemo_git.evidence.messages import FOOTER
from tekmemo_git.ingestion.prose.blocks import CHECKBOX, Block, split_blocks
from tekmemo_git.ingestion.trailers import find_trailers, parse_trailers, spoken_lines
from tekmemo_git.model.rows import KINDS, Json

_SECTION = re.compile(
    r"\W*(?:(?:key|design|technical|architectur\w+) )*decisions?(?: made| log)?", re.I
)
_BREAKING = re.compile(r"BREAKING[ -]CHANGES?:(.*)")
_REMEMBER = re.compile(rf"/remember\b:?\s*(?:({'|'.join(KINDS)}):)?(.*)", re.I | re.ASCII)
_UNFILLED = re.compile(
    r"[\W_]*(?:n/?a|none|nothing|tb[dc]|todo|no(?: response| decisions?)?)[\W_]*|\W*"
    r"|<.*>|\[.*\]|.*\?",
    re.I,
)


def take_marked(text: str) -> tuple[list[Json], list[Block]]:
    """The marked statements as record inputs, and the rest of the text."""
    records, rest = parse_trailers(text), []
    section: Block | None = None
    for block in _with_sub_items(split_blocks(_lines_without_trailers(text))):
        if block.type == "heading":
            section = _section_after(block, section)
        elif section and not section.level and block.type == "paragraph":
            section = None  # A bare `Decisions:` label holds only the list beneath it.
        marked = _marked(block, in_section=section is not None)
        if marked is None:
            rest.append(block)
        elif not _UNFILLED.fullmatch(marked["content"]):
            records.append(marked)
    return records, rest


def _lines_without_trailers(text: str) -> list[str]:
    lines = list(spoken_lines(text))
    for trailer in find_trailers(text):
        lines[trailer.start : trailer.start + len(trailer.lines)] = [""] * len(trailer.lines)
    return [
        line if not number or not FOOTER.match(line.strip()) else ""
        for number, line in enumerate(lines)
    ]


def _with_sub_items(blocks: list[Block]) -> list[Block]:
    """Fold nested items into their parent, since they seldom stand alone."""
    folded: list[Block] = []
    for block in blocks:
        if folded and folded[-1].type == block.type == "item" and block.indent > folded[-1].indent:
            folded[-1].lines.extend(["-", *block.lines])
        else:
            folded.append(block)
    return folded


def _section_after(heading: Block, section: Block | None) -> Block | None:
    if _SECTION.fullmatch(heading.text):
        return heading
    return section if section and 0 < section.level < heading.level else None


def _marked(block: Block, in_section: bool) -> Json | None:
    if block.type == "heading":
        return None
    if breaking := _BREAKING.match(block.text):
        return {"kind": "decision", "content": breaking[1].strip(), "tags": ["breaking-change"]}
    if command := _REMEMBER.match(block.text):
        kind = {"kind": command[1].lower()} if command[1] else {}
        return {**kind, "content": command[2].strip()}
    if in_section and not CHECKBOX.match(block.text):
        return {"kind": "decision", "content": block.text}
    return None
