"""Copies of purged text that git still has, outside of memory's history.

They are found by what they hold, so the next purge sees all that a killed one left.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from tekmemo_git.git.refs import PENDING, SHARED
from tekmemo_git.git.repo import Repo
from tekmemo_git.model.errors import MemoError
from tekmemo_git.store.erase import holds_text
from tekmemo_git.store.objects import MAX_FILE_BYTES, Blob
from tekmemo_git.store.store import Store
from tekmemo_git.store.tables import FOLDER


def delete_loose_copies(store: Store, keys: Sequence[str]) -> tuple[list[str], list[str]]:
    """Only those: `git prune` would also take the user's dangling work. Needs the lock.

    Gives the unreachable copies that are left, which are packed, and those that are in use.
    """
    repo = store.repo
    ours = _reachable(repo, *repo.refs(SHARED, PENDING))
    in_use = _reachable(repo, "--all", "--reflog", "--indexed-objects")
    others = [
        blob for blob in _blobs(repo) if blob not in ours and FOLDER in in_use.get(blob, FOLDER)
    ]
    copies = [blob for blob in others if holds_text(store.objects.read(Blob(blob, "")), keys)]
    unused = [blob for blob in copies if blob not in in_use]
    return _delete_loose(repo, unused), [blob for blob in copies if blob in in_use]


def delete_copies(store: Store, keys: Sequence[str]) -> None:
    """Raises unless the text is then gone from this repository's objects."""
    repo = store.repo
    packed, in_use = delete_loose_copies(store, keys)
    if packed:
        # Unlike `git gc`, this keeps all that is unreachable, as loose files.
        repo.run("repack", "-A", "-d", "-l", "-q", check=False)
        packed = _delete_loose(repo, packed)
    if in_use:
        finding = ("--all", "--reflog", "--source", "-1", "--format=%h, on %S")
        where = repo.text("log", *finding, f"--find-object={in_use[0]}", check=False)
        raise MemoError(
            f"memory is purged, but the text is still in {where or 'the staging area'}; "
            "delete that ref and its reflog, or rewrite it, and purge again"
        )
    if packed:
        raise MemoError(
            "memory is purged, but the text is still in a pack that `git repack -A -d` leaves, "
            "such as a kept, a partial clone's or a borrowed one; clone anew, and delete this clone"
        )


def _reachable(repo: Repo, *tips: str) -> dict[str, str]:
    """Each object, with a path that it has."""
    listed = repo.text("rev-list", "--objects", "--missing=allow-any", *tips)
    return dict(line.partition(" ")[::2] for line in listed.split("\n"))


def _blobs(repo: Repo) -> list[str]:
    listed = repo.text("cat-file", "--batch-all-objects", "--unordered", "--batch-check")
    found = map(str.split, listed.splitlines())
    return [oid for oid, type, size in found if type == "blob" and int(size) <= MAX_FILE_BYTES]


def _delete_loose(repo: Repo, blobs: Iterable[str]) -> list[str]:
    """Gives those that git can still read."""
    blobs = list(blobs)
    for blob in blobs:
        (repo.objects_dir / blob[:2] / blob[2:]).unlink(missing_ok=True)
    return list({*blobs}.intersection(_blobs(repo))) if blobs else []
