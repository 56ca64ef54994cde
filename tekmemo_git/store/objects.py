"""Blobs and trees, through pygit2."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pygit2
from pygit2.enums import FileMode

from tekmemo_git.git.repo import Repo
from tekmemo_git.model.errors import MemoError, Sha256Error, StoreError

Tree = pygit2.Tree
Node = pygit2.Object

# Above the largest page that the limits on a record allow.
MAX_FILE_BYTES = 128 * 2**20


class MissingObjectsError(StoreError):
    def __init__(self) -> None:
        super().__init__("part of memory is not in this clone yet; run `git memo sync` to fetch it")


class Objects:
    def __init__(self, repo: Repo) -> None:
        if repo.object_format != "sha1":
            raise Sha256Error
        # Opening only the object database also works where libgit2 refuses the refs (reftable).
        self._git = pygit2.Repository()
        self._git.set_odb(pygit2.Odb(str(repo.objects_dir)))

    def root(self, commit: str) -> Tree:
        found = self._load(commit)
        if not isinstance(found, pygit2.Commit):
            raise StoreError(f"{commit[:12]} is not a commit, so it holds no memory")
        tree: Tree = self._load(found.tree_id)
        return tree

    def folder(self, tree: Tree | None, path: str) -> Tree | None:
        for name in filter(None, path.split("/")):
            entry = _child(tree, name, "tree")
            tree = None if entry is None else self._load(entry.id)
        return tree

    def file(self, tree: Tree | None, path: str) -> Node | None:
        parent, _, name = path.rpartition("/")
        return _child(self.folder(tree, parent), name, "blob")

    def size(self, blob: Node) -> int:
        try:
            return int(self._git.odb.read_header(blob.id)[1])
        except KeyError:
            raise MissingObjectsError from None

    def read(self, blob: Node) -> bytes:
        if self.size(blob) > MAX_FILE_BYTES:
            raise StoreError(f"{blob.name} is larger than any memory file can be")
        return bytes(self._git.odb.read(blob.id)[1])

    def new_tree(self, base: Tree | None, files: Mapping[str, bytes | None]) -> str:
        """`base` with `files` written into it. None removes a file."""
        try:
            return str(self._build(base, files))
        except (OSError, pygit2.GitError) as error:
            # On a full disk libgit2 can report an earlier, unrelated error.
            raise MemoError(
                f"cannot write git objects ({error}), so nothing was changed; "
                "check that the disk has room and that you may write to the repository"
            ) from error

    def _build(self, base: Tree | None, files: Mapping[str, bytes | None]) -> pygit2.Oid | None:
        builder = self._git.TreeBuilder() if base is None else self._git.TreeBuilder(base)
        folders: dict[str, dict[str, bytes | None]] = {}
        written: list[tuple[str, pygit2.Oid | None, FileMode]] = []
        for path, data in files.items():
            name, _, rest = path.partition("/")
            if rest:
                folders.setdefault(name, {})[rest] = data
            else:
                blob = None if data is None else self._git.create_blob(data)
                written.append((name, blob, FileMode.BLOB))
        for name, inner in folders.items():
            written.append((name, self._build(self.folder(base, name), inner), FileMode.TREE))
        for name, oid, mode in written:
            if oid is not None:
                builder.insert(name, oid, mode)
            elif builder.get(name) is not None:
                builder.remove(name)
        return builder.write() if len(builder) else None

    def _load(self, oid: str | pygit2.Oid) -> Any:
        try:
            return self._git[oid]
        except KeyError:
            raise MissingObjectsError from None
        except pygit2.GitError as error:
            raise StoreError(f"a memory object is damaged ({error}); run `git fsck`") from error


def _child(tree: Tree | None, name: str, kind: str) -> Node | None:
    if tree is None or name not in tree:
        return None
    entry = tree[name]
    return entry if entry.type_str == kind else None
