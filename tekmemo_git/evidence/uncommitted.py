"""Finding lines of the working tree at HEAD, past the changes that are not yet committed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from tekmemo_git.evidence.hunks import Earlier, Hunk, earlier_place, read_hunks
from tekmemo_git.evidence.places import Lines, Place, checked_lines, is_committed
from tekmemo_git.git.repo import Repo

_MAX_LINES_TRIED = 200


def committed_lines(repo: Repo, place: Place) -> Lines | None:
    """Where these lines of the working tree are at HEAD. None if none of them is committed."""
    lines = checked_lines(repo, place)
    if not (repo.has_worktree and (repo.root / place.path).exists()):
        return lines
    # The whole tree is compared only if the lines may have come from another file.
    for paths in ([f":(literal){place.path}"], []):
        hunks = read_hunks(repo, "diff-index", "-w", "HEAD", "--", *paths)
        numbers = range(lines.first, lines.last + 1)
        first = _first_committed(hunks, place.path, numbers[:_MAX_LINES_TRIED])
        if first and is_committed(repo, first.path):
            last = _first_committed(hunks, place.path, numbers[::-1][:_MAX_LINES_TRIED]) or first
            end = last.line if last.path == first.path else first.line
            return Lines(first.path, first.line, max(first.line, end))
    return None


def _first_committed(hunks: Sequence[Hunk], path: str, numbers: Iterable[int]) -> Earlier | None:
    places = (earlier_place(hunks, path, number) for number in numbers)
    return next((each for each in places if each.change != "added"), None)
