"""Which files are staged, and which of them are too large and opaque to be worth a diff."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tekmemo_git.git.repo import Repo

_BINARY_MEGABYTES = 10
_SMALL_BYTES, _SNIFFED_BYTES = 200_000, 8000


def staged_files(repo: Repo) -> dict[str, str]:
    """Each path that the next commit touches, with its new blob, or nothing if it has none."""
    options = ("--raw", "-z", "--no-abbrev", "--no-renames", "-O/dev/null")
    fields = os.fsdecode(repo.run("diff", "--cached", *options).stdout).split("\0")
    changes = zip(map(str.split, fields[::2]), fields[1::2], strict=False)
    return {path: raw[3] if raw[1].startswith("100") else "" for raw, path in changes}


def large_sizes(repo: Repo, files: Mapping[str, str]) -> dict[str, int]:
    """In bytes, smallest first."""
    blobs = {path: blob for path, blob in files.items() if blob}
    request = "\n".join(blobs.values()).encode()
    sizes = repo.text("cat-file", "--batch-check=%(objectsize)", stdin=request).split("\n")
    found = [(int(size), path) for size, path in zip(sizes, blobs, strict=False) if size.isdigit()]
    return {path: size for size, path in sorted(found) if size > _SMALL_BYTES}


def excess_binaries(
    repo: Repo, files: Mapping[str, str], sizes: Mapping[str, int]
) -> Iterator[str]:
    """Those past what one commit may spend on binary files. Text is always read."""
    room = _BINARY_MEGABYTES * 2**20
    for path, size in sizes.items() if sum(sizes.values()) > room else ():
        if _is_binary(repo, files[path]):
            room -= size
            yield from [path] if room < 0 else []


def _is_binary(repo: Repo, blob: str) -> bool:
    """As git tells, by a NUL near the start. UTF-16 has those too, but few other control bytes."""
    with subprocess.Popen(
        ("git", "-c", "core.bigFileThreshold=1m", "cat-file", "blob", blob),
        cwd=repo.root,
        env=repo.environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as git:
        start = git.stdout.read(_SNIFFED_BYTES) if git.stdout else b""
        git.kill()
    letters = start.replace(b"\0", b"")
    is_plain = sum(byte < 9 or 13 < byte < 32 for byte in letters) * 50 < len(letters)
    is_utf16 = start.startswith((b"\xff\xfe", b"\xfe\xff")) or (is_plain and b"\0" * 4 not in start)
    return b"\0" in start and not is_utf16
