"""Imports architecture decision records, in Markdown, reStructuredText and AsciiDoc."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from tekmemo_git import ImportItem

SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc")


def memo_import(path: Path, format: str | None, root: Path) -> Iterable[ImportItem] | None:
    if format not in (None, "adr") or not (format or path.is_dir() or is_document(path)):
        return None
    from tekmemo_git_adr.log import import_log, is_log

    return import_log(path.resolve(), root.resolve()) if format or is_log(path) else None


def is_document(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES
