"""Each markup language as Markdown, which is what a record holds."""

from __future__ import annotations

import re
from collections.abc import Iterator

from docutils import nodes
from docutils.core import publish_doctree

# A document is data: it may not read other files, and Sphinx's roles are no reason to complain.
_RST_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "line_length_limit": 10**7,
    "report_level": 5,
    "halt_level": 5,
}
_ASCIIDOC = (
    (r"(?ms)^////$.*?^////$|^//[^\n]*|^\[(?:source|cols|options|%)[^\n]*\]$", ""),
    (r"(?m)^(?:-{4,}|\.{4,})[ \t]*$", "```"),
    (r"(?m)^={1,6}(?= )", lambda found: "#" * len(found[0])),
    (r"(?m)^:([\w -]+):(?= )|^([\w *-]{1,30})::(?=\s)", r"\1\2:"),
    (r"(?:link|xref):([^\s[]+)\[([^]\n]*)\]", r"[\2](\1)"),
)


def as_markdown(text: str, suffix: str) -> str:
    if suffix == ".rst":
        tree = publish_doctree(text, settings_overrides=_RST_SETTINGS)
        return "\n\n".join(_rst_blocks(tree, 0))
    if suffix in (".adoc", ".asciidoc"):
        for pattern, replacement in _ASCIIDOC:
            text = re.sub(pattern, replacement, text)
    return text


def _rst_blocks(parent: nodes.Element, depth: int) -> Iterator[str]:
    for node in parent.children:
        if isinstance(node, nodes.title) and isinstance(parent, nodes.section):
            yield f"{'#' * depth} {node.astext()}"
        elif isinstance(node, nodes.literal_block):
            yield f"```\n{node.astext()}\n```"
        elif isinstance(node, nodes.field | nodes.row | nodes.definition_list_item):
            yield ": ".join(" ".join(cell.astext().split()) for cell in node.children)
        elif isinstance(node, nodes.list_item):
            yield "- " + "\n".join(_rst_blocks(node, depth)).replace("\n", "\n  ")
        elif isinstance(node, nodes.Invisible | nodes.system_message):
            continue
        elif isinstance(node, nodes.TextElement):
            yield node.rawsource.replace("``", "`").removesuffix("::") or node.astext()
        elif isinstance(node, nodes.Element):
            yield from _rst_blocks(node, depth + isinstance(node, nodes.section))
