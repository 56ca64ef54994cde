"""Imports a TekMemo or MemoFS folder, which is also what `git memo export` writes."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tekmemo_git_jsonl import read_lines, read_text

import tekmemo_git
from tekmemo_git import ImportItem, MemoError

_NEWEST_FORMAT = 1
_TABLES: dict[str, Any] = {
    "events/memory-events": "event",
    "memory/forgotten": "tombstone",
    "graph/types": "node_type",
}


def memo_import(path: Path, format: str | None) -> Iterator[ImportItem] | None:
    if format not in (None, "tekmemo", "memofs"):
        return None
    if path.is_file():
        return _notes(path) if format or path.name.lower() == "notes.md" else None
    folders = (path, path / ".tekmemo", path / ".memofs")
    found = [each for each in folders if _pages(each, "memory/notes", ".md")]
    return (item for folder in found for item in _read_folder(folder)) if found else None


def _read_folder(folder: Path) -> Iterator[ImportItem]:
    """Opens only the files named here, so never the `secrets.json` that may lie beside them."""
    _refuse_newer_format(folder / "manifest.json")
    for page in _pages(folder, "memory/notes", ".md"):
        yield from _notes(page)
    for core in _pages(folder, "memory/core", ".md"):
        yield ImportItem("core", read_text(core), str(core))
    for name, type in _TABLES.items():
        for item in _rows(folder, name):
            yield item if item.type == "invalid" else item._replace(type=type)
    graph = [*_rows(folder, "graph/nodes"), *_rows(folder, "graph/edges")]
    # Rows in TekMemo's own graph shape look like neither a node nor an edge of ours.
    yield from (item for item in graph if item.type != "record")
    if machine_made := sum(item.type == "record" for item in graph):
        message = f"skipped {machine_made} machine-made graph rows; the graph is derived anew"
        yield ImportItem("notice", message)


def _notes(path: Path) -> Iterator[ImportItem]:
    return tekmemo_git.read_notes(read_text(path), str(path))


def _rows(folder: Path, name: str) -> Iterator[ImportItem]:
    return (item for page in _pages(folder, name, ".jsonl") for item in read_lines(page))


def _pages(folder: Path, name: str, suffix: str) -> list[Path]:
    """A table's one file, or its pages in a checkout of the memory ref."""
    files = [folder / f"{name}{suffix}", *sorted((folder / name).rglob(f"?{suffix}"))]
    # A link could lead to any file of the user's, and that would then be shared.
    return [file for file in files if file.is_file() and not file.is_symlink()]


def _refuse_newer_format(manifest: Path) -> None:
    try:
        stored = json.loads(read_text(manifest)) if manifest.is_file() else None
    except ValueError:
        raise MemoError(f"{manifest} is not valid JSON; mend or remove it") from None
    match stored:
        case {"format": int(found)} if found > _NEWEST_FORMAT:
            raise MemoError(f"{manifest} has the newer format {found}; upgrade tekmemo-git")
