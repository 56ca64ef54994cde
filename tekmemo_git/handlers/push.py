"""Before a push: share what its commits say, then sync. The only hook that uses the network."""

from __future__ import annotations

from collections.abc import Iterable

from tekmemo_git.capture.reconcile import reconcile
from tekmemo_git.git import Repo
from tekmemo_git.handlers.errand import errand
from tekmemo_git.handlers.follow import announce
from tekmemo_git.sync.exchange import sync
from tekmemo_git.sync.remote import connect, remote_ref
from tekmemo_git.workspace import Workspace

# A push is slow anyway, and what it leaves behind waits for the next one.
_PATIENCE = 5.0


def before_push(remote: str, updates: Iterable[str]) -> None:
    """`updates` are git's lines: local ref, local id, remote ref, remote id."""
    workspace = Workspace(patience=_PATIENCE)
    repo = workspace.repo
    if remote != connect(repo):
        return
    fields = [line.rsplit(maxsplit=3) for line in updates if line.strip()]
    # Someone is pushing memory by hand, and a push of ours would make theirs stale.
    if any(target == remote_ref(repo) for _, _, target, _ in fields):
        return
    pushed = [tip for _, new, _, old in fields if (tip := _arriving(repo, new, old))]
    with errand("this push's statements are not shared yet"):
        announce(reconcile(workspace, pushed))
    sync(workspace, unattended=True)


def _arriving(repo: Repo, new: str, old: str) -> str | None:
    """The commit that an update will put on the remote, as far as can be told beforehand.

    Git leaves out the updates that it has already refused, but for one kind: where the remote
    has a commit that this clone lacks. If that push is forced, the next hook sees it arrive.
    """
    is_behind = old.strip("0") and not repo.commit_id(old)
    return None if is_behind else repo.commit_id(new)
