"""A folder of decision records, and the links between them."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from tekmemo_git_jsonl import read_text

from tekmemo_git import ImportItem, MemoError
from tekmemo_git_adr import is_document, status
from tekmemo_git_adr.adr import Adr
from tekmemo_git_adr.document import parse

_LONGEST_CONTENT = 99_000
_NUMBER = re.compile(r"(?:\bADR[\s_#-]*|^[\W_]*|(?:,|\band|&) \W*)(\d{1,6})(?![\d/]|-\d\d-)", re.I)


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
            yield ImportItem("invalid", str(error).replace(str(file), "line"), _name(file, root))
    if not wanted:
        yield ImportItem(
            "notice", f"found no ADR in {path.name}; templates and indexes are skipped"
        )
    log = Log(wanted + (_neighbours(wanted[0]) if wanted and path.is_file() else []))
    for adr in wanted:
        where = _name(adr.file, root)
        yield ImportItem("record", _record(adr, log, root), where, update=True)
        if adr.stated_status and not status.classify(adr.stated_status):
            yield ImportItem("notice", f"{where} has an unknown status, so it is taken as proposed")


class Log:
    """Either end of a supersession may be the only one to mention it."""

    def __init__(self, adrs: list[Adr]) -> None:
        self._adrs = adrs
        self._links: list[tuple[Adr, Adr]] = []
        for adr in adrs:
            self._links += [(old, adr) for old in self._named(adr, adr.says_it_replaces())]
            self._links += [(adr, new) for new in self._named(adr, adr.says_it_is_replaced_by())]

    def replaced_by(self, adr: Adr) -> list[Path]:
        olds = (old for old, new in self._links if new is adr)
        return sorted({old.file for old in olds if not _stands_in_part(old)})

    def status_of(self, adr: Adr) -> str:
        successors = (new for old, new in self._links if old is adr)
        is_replaced = any(_own_status(new) in ("active", "superseded") for new in successors)
        retires = is_replaced and _own_status(adr) != "rejected" and not _stands_in_part(adr)
        return "superseded" if retires else _own_status(adr)

    def _named(self, source: Adr, mentions: list[str]) -> Iterator[Adr]:
        others = [adr for adr in self._adrs if adr is not source]
        for mention in map(unquote, mentions):
            yield from _nearest(source, _by_name(mention, others) or _by_number(mention, others))


def _by_name(mention: str, adrs: list[Adr]) -> list[Adr]:
    words = {word.removesuffix(Path(word).suffix) for word in re.findall(r"[\w.-]+", mention)}
    named = [adr for adr in adrs if adr.name in words and not adr.name.isdecimal()]
    return named or [adr for adr in adrs if adr.title.lower() == mention.strip(' .:*`_"').lower()]


def _by_number(mention: str, adrs: list[Adr]) -> list[Adr]:
    numbers = set(map(int, _NUMBER.findall(mention)))
    return [adr for adr in adrs if adr.number in numbers]


def _nearest(source: Adr, adrs: list[Adr]) -> list[Adr]:
    """Numbers repeat from one log to the next, so a match in another one counts only if alone."""
    beside = [adr for adr in adrs if _folder(adr) == _folder(source)]
    return beside or (adrs if len(adrs) == 1 else [])


def _own_status(adr: Adr) -> str:
    return (status.classify(adr.stated_status) or "proposed") if adr.stated_status else "active"


def _stands_in_part(adr: Adr) -> bool:
    said = adr.stated_status.lower()
    return _own_status(adr) == "active" and bool(status.PARTLY.search(said)) and "super" in said


def _record(adr: Adr, log: Log, root: Path) -> dict[str, Any]:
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
        "status": log.status_of(adr),
        "supersedes": [_record_id(_name(file, root)) for file in log.replaced_by(adr)],
        "createdAt": adr.date,
    }


def _name(file: Path, root: Path) -> str:
    return Path(os.path.relpath(file, root)).as_posix()


def _record_id(name: str) -> str:
    return "adr_" + hashlib.sha256(os.fsencode(name)).hexdigest()[:16]


def _folder(adr: Adr) -> Path:
    return adr.file.parent if adr.name == adr.file.stem else adr.file.parent.parent


def _neighbours(adr: Adr) -> list[Adr]:
    """The rest of a lone file's log, so that its links and status come out as in the folder."""
    files = _folder(adr).glob("*" if _folder(adr) == adr.file.parent else f"*/{adr.file.name}")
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
    return Adr(file, parse(read_text(file), file.suffix.lower()))
