"""Paths from the top of the tree, as records hold them."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from fnmatch import fnmatchcase

from tekmemo_git.model.rows import MAX_LIST


def folders_above(path: str) -> list[str]:
    """Nearest first, down to "."."""
    parts = path.split("/")
    return [*("/".join(parts[:end]) for end in range(len(parts) - 1, 0, -1)), "."]


def concerns(tied: str, asked: str) -> bool:
    """Whether a record on `tied`, which may be a pattern, bears on the file or folder `asked`."""
    is_nested = "." in (tied, asked) or asked.startswith(f"{tied}/") or tied.startswith(f"{asked}/")
    return tied == asked or is_nested or ("*" in tied and fnmatchcase(asked, tied))


def tied_paths(paths: Sequence[str]) -> list[str]:
    """The paths themselves or, when they are more than a record holds, the folders above them."""
    tied = list(paths)
    while len(tied) > MAX_LIST and (depth := max(path.count("/") for path in tied)):
        lifted = (posixpath.dirname(path) if path.count("/") == depth else path for path in tied)
        tied = list(dict.fromkeys(lifted))
    return [path for path in tied if path.strip()][:MAX_LIST]
