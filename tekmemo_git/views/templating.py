"""Filling in Jinja2 templates: ours, or a repository's own, which run in a sandbox."""

from __future__ import annotations

import html
import io
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import BaseLoader, ChoiceLoader, DictLoader, FileSystemLoader, TemplateSyntaxError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from tekmemo_git.model.errors import MemoError
from tekmemo_git.system.locations import shipped
from tekmemo_git.system.terminal import one_line, printable

OVERRIDES = ".tekmemo-templates"

_MAX_OUTPUT = 10_000_000
_MAX_POWER = 100

# Forges find mentions, references and bare links after rendering, when escapes are gone.
_LINKED = re.compile(r"@(?=\w)|[#!](?=\d)|\bgh(?=-\d)|:(?=//)|\bwww(?=\.)", re.IGNORECASE)
_WORD_JOINER = "\u2060"
_PLAIN_CODE = re.compile(r"((?<!`)`[^`<>|\\\[\]]+`(?!`))")
_INLINE_SYNTAX = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=#/]))")


def render(name: str, values: Mapping[str, Any], override_root: Path | None = None) -> str:
    """With `override_root`, its `.tekmemo-templates/<name>` is used if there is one."""
    own = _own_source(override_root, name) if override_root else None
    try:
        template = _environment(name, own).get_template(name)
        return template.render(values) if own is None else _bounded(template.generate(values))
    except Exception as error:  # A template can raise whatever its expressions do.
        line = f", line {error.lineno}" if isinstance(error, TemplateSyntaxError) else ""
        cause = one_line(str(error) or type(error).__name__, 200)
        if own is None:
            raise MemoError(f"the template {name}{line} failed: {cause}") from error
        raise MemoError(f"{OVERRIDES}/{name}{line}: {cause}; mend or remove it") from error


def markdown_text(text: object) -> str:
    """One line that Markdown shows as it was written, and that links to and notifies nobody.

    Simple code spans stay code. A leading `/` is escaped so that no bot takes it for a command.
    """
    flat = _LINKED.sub(rf"\g<0>{_WORD_JOINER}", printable(" ".join(str(text).split())))
    parts = _PLAIN_CODE.split(flat)
    parts[::2] = [html.escape(_INLINE_SYNTAX.sub(r"\\\g<0>", part), False) for part in parts[::2]]
    return _BLOCK_START.sub(r"\1\\", "".join(parts))


def _own_source(root: Path, name: str) -> str | None:
    path = root / OVERRIDES / name
    if not path.is_file():
        return None
    # A link into .git would print the config, credentials included.
    target, top = path.resolve(), root.resolve()
    if not target.is_relative_to(top) or ".git" in target.relative_to(top).parts:
        raise MemoError(f"{OVERRIDES}/{name} links out of the working tree; make it a plain file")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise MemoError(f"{OVERRIDES}/{name} is not UTF-8 text; save it as UTF-8") from None


def _bounded(pieces: Iterable[str]) -> str:
    text = io.StringIO()
    for piece in pieces:
        text.write(piece)
        if text.tell() > _MAX_OUTPUT:
            raise OverflowError("its output is too long")
    return text.getvalue()


class _Sandbox(ImmutableSandboxedEnvironment):
    """Jinja's sandbox lets one short expression ask for gigabytes."""

    intercepted_binops = frozenset({"*", "**"})

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        sizes = [
            abs(each) if isinstance(each, int | float) else len(each) for each in (left, right)
        ]
        if (sizes[0] * sizes[1] > _MAX_OUTPUT) if operator == "*" else sizes[1] > _MAX_POWER:
            raise OverflowError(f"the result of {operator} is too large")
        return super().call_binop(context, operator, left, right)


@lru_cache(maxsize=8)
def _environment(name: str, own: str | None) -> _Sandbox:
    loaders: list[BaseLoader] = [] if own is None else [DictLoader({name: own})]
    environment = _Sandbox(
        loader=ChoiceLoader([*loaders, FileSystemLoader(shipped("templates"))]),
        autoescape=name.endswith(".html.j2"),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["markdown_text"] = markdown_text
    return environment
