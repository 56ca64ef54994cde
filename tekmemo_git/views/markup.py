"""A record's Markdown, as a short plain passage or as HTML that can load and run nothing."""

from __future__ import annotations

import re
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tekmemo_git.model.rows import RecordRow
from tekmemo_git.system.terminal import one_line, printable
from tekmemo_git.views.published import is_web_address

_MARKDOWN = MarkdownIt("js-default").disable("image")
_GIST_FROM = 5_000
_LABEL = re.compile(r"(?:status|date|deciders?|authors?|tags|technical story) ?:.*", re.IGNORECASE)


def gist(record: RecordRow, width: int) -> str:
    """The record's opening prose on one line, without headings, tables or code blocks."""
    if "\n" not in record["content"].strip():
        return one_line(record["content"], width)
    tokens = _MARKDOWN.parse(record["content"][:_GIST_FROM])
    paragraphs = [_plain(text) for tag, text in pairwise(tokens) if tag.type == "paragraph_open"]
    # A document opens with lines such as "Status: accepted", which say little.
    prose = [each for each in paragraphs if not _LABEL.fullmatch(each)]
    opening = ""
    for paragraph in prose or paragraphs:
        opening += f" {paragraph}" if len(opening) < width // 3 or opening.endswith(":") else ""
    return one_line(opening or record["content"], width)


def safe_html(content: str) -> str:
    """Raw HTML is escaped, images are not loaded, and only web addresses are linked."""
    tokens = _MARKDOWN.parse(printable(content))
    for block in tokens:
        block.attrs.pop("style", None)  # The page's policy forbids inline styles.
        for token in block.children or ():
            _disarm(token)
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _plain(inline: Token) -> str:
    return "".join(map(_text, inline.children or ()))


def _text(token: Token) -> str:
    if token.type == "code_inline":
        return f"`{token.content}`"
    return token.markup if _is_underscore(token) else " " if token.tag == "br" else token.content


def _disarm(token: Token) -> None:
    if token.type == "link_open" and not is_web_address(str(token.attrs["href"])):
        token.attrs.clear()
    if _is_underscore(token):
        token.type, token.content = "text", token.markup


def _is_underscore(token: Token) -> bool:
    """Programmers mean `__init__` more often than emphasis."""
    return token.tag in ("em", "strong") and token.markup.startswith("_")
