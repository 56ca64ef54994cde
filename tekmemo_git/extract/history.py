"""Reading many commits at once."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from tekmemo_git.errors import GitError, MemoError
from tekmemo_git.git import Repo
from tekmemo_git.values import Commit

# A user's `log.*` settings must not change what we parse.
_LOG = ("log", "-z", "--no-show-signature", "--no-notes", "--encoding=UTF-8", "--no-color")
_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{40,64})\b", re.M)
_MERGE_SUBJECT = re.compile(
    r"Merge (?:pull request #\d+ from |(?:remote-tracking )?branch '|PR #).*\s*"
)


def read_commits(
    repo: Repo, revisions: Sequence[str], touching: Iterable[str] = ()
) -> list[Commit]:
    """Newest first, and without their paths, which cost far more than their messages."""
    layout = "--format=%H%n%aN <%aE>%n%aI%n%B"
    only = [f":(top,literal){path}" for path in touching]
    try:
        log = repo.text(*_LOG, layout, "--topo-order", "--end-of-options", *revisions, "--", *only)
    except GitError as error:
        raise MemoError(f"{error}; name a range such as v1.0..main") from None
    entries = (entry.split("\n", 3) for entry in log.split("\0")[:-1])
    return [Commit(key, message, author, date, ()) for key, author, date, message in entries]


def changed_paths(repo: Repo, commit_ids: Sequence[str]) -> dict[str, list[str]]:
    """What each commit changed. A merge changed what it brought to its first parent."""
    if not commit_ids:
        return {}
    listing = repo.text(
        *("diff-tree", "--stdin", "-r", "-z", "--root", "--name-only", "--no-renames"),
        "--diff-merges=first-parent",
        stdin="".join(f"{key}\n" for key in commit_ids).encode(),
    )
    paths: dict[str, list[str]] = {key: [] for key in commit_ids}
    current: list[str] = []
    for word in listing.split("\0")[:-1]:
        if word in paths:
            current = paths[word]
        else:
            current.append(word)
    return paths


def reverted(newest_first: Iterable[Commit]) -> set[str]:
    """The commits that were undone. A revert that was itself reverted undid nothing."""
    undone: set[str] = set()
    for commit in newest_first:
        if commit.id not in undone:
            undone.update(_REVERTS.findall(commit.message))
    return undone


def own_words(commit: Commit) -> str:
    """The message without the lines that git or a forge wrote for a merge or a revert."""
    merge = _MERGE_SUBJECT.match(commit.message)
    return re.sub(
        r"(?m)^This reverts commit \w+.*", "", commit.message[merge.end() if merge else 0 :]
    )
