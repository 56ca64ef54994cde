"""Reducing a message to what its author wrote in sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tekmemo_git.ingestion.prose.blocks import CHECKBOX, Block

# Parts of a pull request template that never hold a decision.
_PROCEDURE = re.compile(
    r"\b(?:test(?:s|ed|ing)?|check ?list|screenshots?|verif\w+|validation|reproduc\w+|authorship"
    r"|tracking issue|type of change|release notes?|changelog|conflicts|licen[cs]e agreement)\b",
    re.I,
)
_BOILERPLATE = re.compile(
    r"\W*(?:thanks? (?:you )?for (?:opening|contributing|submitting|your|sending)|by submitting"
    r"|before (?:submitting|you submit)|please (?:describe|provide|include|fill|delete|make sure"
    r"|ensure|read|review)|generated (?:with|by)|I (?:confirm|certify|have read))",
    re.I,
)
# These headings give what follows its meaning, so they stay with it.
_LEAD_IN = re.compile(r"alternatives?|rationale|trade-?offs?|rejected|why not", re.I)
_LABEL = re.compile(r"^\*\*([^*]{1,60}?):?\*\*:? ?(?:<[A-Z][^<>]*>)?")
_IMAGE_OR_TAG = re.compile(
    r"!\[[^][]*\]\([^()]*\)|</?(?:img|br|p|details|summary|sub|sup)\b[^<>]*>"
)
_LINK = re.compile(r"\[([^][]+)\]\([^()\s]+\)")
_WORD = re.compile(r"[(\"'*_]*[^\W\d_]+(?:['’-][^\W\d_]+)*[.,;:!?)\"'*_]*|`[^`]*`\W*")
_LISTING = re.compile(r"[$|+{}]|\[\w+\]:? |Traceback |\w*(?:Error|Exception): |error(?:\[\w+\])?: ")


def clean_prose(blocks: list[Block]) -> str:
    """The subject, then each paragraph or list item on one line, with blank lines between."""
    if not blocks:
        return ""
    subject, body = _split_subject(blocks)
    return "\n\n".join([_plain(subject), *_passages(body)])


def _split_subject(blocks: list[Block]) -> tuple[str, list[Block]]:
    first, *body = blocks
    if CHECKBOX.match(first.text) or _BOILERPLATE.match(first.text):
        return "", body
    # A comment has no subject, and its first sentence may be wrapped.
    if len(first.lines) == 1 or not first.lines[1][:1].isupper() or len(first.lines[0]) > 72:
        return first.text, body
    return first.lines[0], [first._replace(lines=first.lines[1:]), *body]


def _passages(blocks: list[Block]) -> Iterator[str]:
    heading = ""
    for block in blocks:
        label = _LABEL.match(block.text) if block.type == "paragraph" else None
        if block.type == "heading" or label:
            heading = label[1] if label else block.text
        text = _plain(block.text[label.end() :] if label else block.text)
        if block.type != "heading" and not _PROCEDURE.search(heading) and _is_prose(block, text):
            lead_in = f"{heading}: " if _LEAD_IN.search(heading) else ""
            yield ("- " if block.type == "item" else "") + lead_in + text


def _plain(text: str) -> str:
    return " ".join(_LINK.sub(r"\1", _IMAGE_OR_TAG.sub("", text)).split())


def _is_prose(block: Block, text: str) -> bool:
    """False for checklists and templates, and for code, logs and tables outside a fence."""
    if CHECKBOX.match(text) or _BOILERPLATE.match(text) or _LISTING.match(text):
        return False
    words = re.findall(r"`[^`]*`\S*|\S+", text)
    share = sum(bool(_WORD.fullmatch(word)) for word in words) / max(len(words), 1)
    is_indented = block.type == "paragraph" and block.indent >= 2
    return share >= 0.8 and text[0].isupper() and text[-1] in ".:" if is_indented else share >= 0.5
