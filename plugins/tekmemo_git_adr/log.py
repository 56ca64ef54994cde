"""A folder of decision records as import items."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tekmemo_git_jsonl import read_text

from tekmemo_git import ImportItem, MemoError
from tekmemo_git_adr import is_document, status
from tekmemo_git_adr.adr import Adr
from tekmemo_git_adr.document import parse
from tekmemo_git_adr.links import Links

_LONGEST_CONTENT = 99_000


def is_log(path: Path) -> bool:
    """Whether `path` is plainly an ADR or a folder of them, when nobody has said so."""
    files = [path] if path.is_file() else [*path.glob("*"), *path.glob("[0-9]*/*")]
    return any(adr.number is not None and adr.has_layout for adr in _readable(files))


def import_log(path: Path, root: Path) -> Iterator[ImportItem]:
    wanted: list[Adr] = []
    for file in [path] if path.is_file() else _documents_in(path):
        try:
            wanted += filter(lambda adr: adr.is_record, [_read(file)])
        except MemoError as error:
            yield ImportItem("invalid", str(error).replace(f"{file}:", "line "), _name(file, root))
    if not wanted:
        yield ImportItem(
            "notice", f"found no ADR in {path.name}; templates and indexes are skipped"
        )
    links = Links(wanted + (_neighbours(wanted[0]) if wanted and path.is_file() else []))
    for adr in wanted:
        where = _name(adr.file, root)
        yield ImportItem("record", _record(adr, links, root), where, update=True)
        if adr.stated_status and not status.classify(adr.stated_status):
            yield ImportItem("notice", f"{where} has an unknown status, so it is taken as proposed")


def _record(adr: Adr, links: Links, root: Path) -> dict[str, Any]:
    name, content = _name(adr.file, root), adr.content
    if len(content) > _LONGEST_CONTENT:
        content = f"{content[:_LONGEST_CONTENT]}…\n\n(The rest is in the file.)"
    return {
        "id": _record_id(name),
        "kind": "decision",
        "title": adr.title,
        "content": content,
        "tags": adr.tags,
        "source": "adr",
        "sourceRefs": [{"sourceType": "doc", "path": name}],
        "status": links.status_of(adr),
        "supersedes": [_record_id(_name(file, root)) for file in links.predecessors(adr)],
        "createdAt": adr.date,
    }


def _name(file: Path, root: Path) -> str:
    return Path(os.path.relpath(file, root)).as_posix()


def _record_id(name: str) -> str:
    return "adr_" + hashlib.sha256(os.fsencode(name)).hexdigest()[:16]


def _neighbours(adr: Adr) -> list[Adr]:
    """The rest of a lone file's log, so that its links and status come out as in the folder."""
    files = adr.folder.glob("*" if adr.folder == adr.file.parent else f"*/{adr.file.name}")
    return list(_readable([file for file in files if file != adr.file]))


def _documents_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        yield from filter(_is_own_document, (Path(parent, name) for name in sorted(names)))


def _is_own_document(file: Path) -> bool:
    # A link could lead to any file of the user's, and that would then be shared.
    return is_document(file) and file.is_file() and not file.is_symlink() and file.name[0] != "."


def _readable(files: list[Path]) -> Iterator[Adr]:
    for file in filter(_is_own_document, files):
        with suppress(MemoError):
            if (adr := _read(file)).is_record:
                yield adr


def _read(file: Path) -> Adr:
    try:
        return Adr(file, parse(read_text(file), file.suffix.lower()))
    except RecursionError:
        raise MemoError("its markup is nested too deeply; flatten it") from None
