"""Which commits undo which, by the line that `git revert` writes."""

from __future__ import annotations

import re
from collections.abc import Iterable

from tekmemo_git.git.history import reachable
from tekmemo_git.git.repo import Repo
from tekmemo_git.model.values import Commit, Revert

REVERT_PHRASE = "This reverts commit"
# A squash indents the messages that it gathers, and `--reference` shortens the hash.
REVERT_LINE = re.compile(rf"^ *{REVERT_PHRASE} ([0-9a-f]{{7,64}})\b(, reversing)?.*", re.M)


def reverted_by(message: str) -> list[str]:
    """The commits that `message` says it reverts, as it writes them."""
    return [target for target, _ in REVERT_LINE.findall(message)]


def reverts_in(repo: Repo, commit: Commit) -> list[Revert]:
    """Reverting a merge reverts all that it brought."""
    targets = []
    for named, is_merge in REVERT_LINE.findall(commit.message):
        target = named if len(named) == len(commit.id) else repo.commit_id(named) or named
        targets += [target, *(reachable(repo, [target], [f"{target}^"]) if is_merge else ())]
    return [Revert(commit.id, target) for target in dict.fromkeys(targets)]


def undone(reverts: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each reverted commit, with its revert. A revert that was itself reverted undid nothing."""
    by_target: dict[str, list[str]] = {}
    for commit, target in reverts:
        by_target.setdefault(target, []).append(commit)
    found: dict[str, str] = {}

    def revert_of(target: str) -> str:
        if target not in found:
            found[target] = ""  # Stored reverts are anyone's words, and could form a loop.
            found[target] = next((c for c in by_target.get(target, ()) if not revert_of(c)), "")
        return found[target]

    return {target: commit for target in by_target if (commit := revert_of(target))}
