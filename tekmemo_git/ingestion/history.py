"""What a backfill needs to know about the history that it reads."""

from __future__ import annotations

import os
from collections.abc import Sequence

from tekmemo_git.evidence.messages import reverted_by, undone
from tekmemo_git.git.branches import default_branch_tips, published_tips
from tekmemo_git.git.history import commits_by_id, reachable
from tekmemo_git.git.repo import Repo
from tekmemo_git.model.errors import GitError, MemoError


def default_tips(repo: Repo) -> list[str]:
    """The default branch here and on the remote, leaving out one that the other contains."""
    if tips := default_branch_tips(repo):
        return repo.text("merge-base", "--independent", *tips).split()
    if repo.commit_id("HEAD"):
        raise MemoError(
            "cannot tell the default branch; name it with `git config memo.branch NAME`"
        )
    return []


def published_default_tip(repo: Repo) -> str | None:
    """The default branch as the team sees it, which is the remote's if there is one."""
    published = published_tips(repo)
    return next((tip for tip in reversed(default_branch_tips(repo)) if tip in published), None)


def new_name(repo: Repo, tip: str, name: str) -> str | None:
    """What a file that `tip` no longer has was renamed to, if git can tell."""
    removal = repo.text("rev-list", "-1", tip, "--", f":(top,literal){name}")
    if not removal:
        return None
    renames = ("-r", "-z", "-M", "--name-status", "--diff-filter=R", "--no-commit-id")
    fields = os.fsdecode(repo.run("diff-tree", *renames, removal).stdout).split("\0")
    return dict(zip(fields[1::3], fields[2::3], strict=True)).get(name)


def commits_in(repo: Repo, revisions: Sequence[str]) -> list[str]:
    """Ids, oldest first, so that a statement comes before the one that supersedes it."""
    order = ("--reverse", "--topo-order", "--end-of-options")
    try:
        return repo.text("rev-list", *order, *revisions, "--").split() if revisions else []
    except GitError:
        raise MemoError(f"git knows no {revisions[0]!r}; name a range such as v1.0..main") from None


def reverted(repo: Repo) -> set[str]:
    """What the default branch undid. A revert that was itself reverted undid nothing."""
    reverts = reachable(repo, default_branch_tips(repo), (), "--grep=This reverts commit")
    commits = commits_by_id(repo, reverts)
    return set(undone((each.id, old) for each in commits for old in reverted_by(each.message)))
