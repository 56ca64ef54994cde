"""Read git's patch output."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

# Whatever the user's config and attributes say, these give the one format that we read. The lines
# of context let a detector see the name, or the key's header, above an added line.
PATCH_OPTIONS = (
    *("--patch", "--text", "--unified=3", "--find-renames", "--diff-filter=d", "--no-color"),
    *("--no-ext-diff", "--no-textconv", "--ignore-submodules", "--dst-prefix=b/", "-O/dev/null"),
)

_HUNK_HEADER = re.compile(rb"@@ -[\d,]+ \+(\d{1,18})")
_COMMIT = re.compile(rb"[0-9a-f]{40,64}")


class Hunk(NamedTuple):
    commit: str  # Empty unless the patch came from `diff-tree --stdin`.
    path: str
    offset: int  # How many lines of the new file come before `lines`.
    lines: list[bytes]
    added: set[int]  # Counted from 1 within `lines`.


def parse_patch(patch: bytes) -> Iterator[Hunk]:
    """The new side of each hunk. Content always has a prefix, so it cannot pose as a header."""
    commit, path, hunk = "", "", None
    for line in patch.removesuffix(b"\n").split(b"\n"):
        mark = line[:1]
        # With diff.suppressBlankEmpty, an empty line of context has no prefix.
        if hunk and mark in b"+ -\\":
            if mark in b"+ ":
                hunk.lines.append(line[1:])
            if mark == b"+":
                hunk.added.add(len(hunk.lines))
            continue
        if hunk:
            yield hunk
        hunk = None
        if header := _HUNK_HEADER.match(line):
            hunk = Hunk(commit, path, int(header[1]) - 1, [], set())
        elif line.startswith(b"+++ "):
            path = _path(line[4:])
        elif _COMMIT.fullmatch(line):
            commit = line.decode()
    if hunk:
        yield hunk


def _path(field: bytes) -> str:
    name = field.removesuffix(b"\t")
    if name.startswith(b'"'):
        name = re.sub(rb'\\(?:[0-3][0-7]{2}|[abtnvfr"\\])', _unescape, name[1:-1])
    return name.removeprefix(b"b/").decode(errors="replace")


def _unescape(escape: re.Match[bytes]) -> bytes:
    return codecs.decode(escape[0], "unicode_escape").encode("latin-1")
