"""One repository's memory: the way in for every read and write."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from tekmemo_git.git.refs import PENDING, SHARED, tracking_tips
from tekmemo_git.git.repo import Repo
from tekmemo_git.git.tips import Tips
from tekmemo_git.index.database import is_damage
from tekmemo_git.index.index import Index, index_folder
from tekmemo_git.model.errors import MemoError
from tekmemo_git.plugins.manager import Plugins
from tekmemo_git.system.terminal import notice

if TYPE_CHECKING:
    from tekmemo_git.index.embedding.protocol import Embedder
    from tekmemo_git.records.change import Change
    from tekmemo_git.store.store import Store

P = ParamSpec("P")
T = TypeVar("T")


class Workspace:
    """`lock_timeout` is how many seconds to wait for another writer; a hook gives very few."""

    def __init__(self, path: str | os.PathLike[str] = ".", lock_timeout: float = 600) -> None:
        self.repo = Repo(path)
        self.tips = Tips(self.repo)
        self.plugins = Plugins()
        self.lock_timeout = lock_timeout
        self.unmerged: set[str] = set()  # Fetched tips that the user has been told about.
        self._index: Index | None = None

    @cached_property
    def store(self) -> Store:
        from tekmemo_git.store.store import Store

        return Store(self.repo, self.lock_timeout)

    @cached_property
    def embedder(self) -> Embedder | None:
        from tekmemo_git.index.embedding.choose import choose_embedder

        return choose_embedder(self.repo, self.plugins)

    def index(self) -> Index:
        """The index as of now, with whatever git has fetched merged in."""
        return _current_index(self, merge_fetched=True)

    def index_as_fetched(self) -> Index:
        """What `index` would hold, for a read that must move no ref."""
        index, tips = _current_index(self, merge_fetched=False), self.tips.memory()
        tip = tips.get(SHARED)
        for _, fetched in _unmerged(index, tips):
            from tekmemo_git.store.absorb import merged_commit

            with suppress(MemoError, OSError):  # The next merge says why.
                tip = merged_commit(self.store, tip, fetched)
        if tip == tips.get(SHARED):
            return index
        from tekmemo_git.index.refresh import refresh

        # A writer trusts the main index to match the refs, so this one is kept apart.
        apart = Index(index.folder and index.folder / "fetched", self.lock_timeout)
        refresh(apart, self.store, tip)
        return apart

    @contextmanager
    def change(self, reason: str, actor_type: str = "user") -> Iterator[Change]:
        """Make one commit of all that the block writes, or none if it raises.

        `reason` becomes the commit message, so it names ids and never holds a record's text.
        """
        from tekmemo_git.records.change import Change

        self.index()
        with self.store.locked() as tips:
            index = _current_index(self, merge_fetched=False)
            change = Change(self.store, self.plugins, index, tips, actor_type)
            yield change
            change.commit(reason)
        # Cheap while pygit2 is loaded, and the next hook or recall is spared loading it.
        with suppress(MemoError, OSError, sqlite3.Error):
            _current_index(self, merge_fetched=False)
        if change.events:
            written = {"root": self.repo.root, "reason": reason, "events": change.events}
            self.plugins.each("memo_written", **written, settings=self.repo.memo_settings)

    def discard_index(self) -> None:
        import shutil

        self._index = None
        shutil.rmtree(index_folder(self.repo.state_dir), ignore_errors=True)

    def recover_index(self, error: sqlite3.DatabaseError) -> None:
        """Get ready to read again after `error`: rebuild a damaged index, in memory if need be."""
        if is_damage(error):
            self.discard_index()
        else:
            self._index = Index(None, self.lock_timeout)

    def open_index(self) -> Index:
        """The index as it stands, for a caller that has just brought it up to date."""
        if self._index is None or self._index.was_removed:
            try:
                self._index = Index(index_folder(self.repo.state_dir), self.lock_timeout)
            except OSError:
                self._index = Index(None, self.lock_timeout)
        return self._index


def retry_on_damage(
    read: Callable[Concatenate[Workspace, P], T],
) -> Callable[Concatenate[Workspace, P], T]:
    """Run a read again on a fresh index if the index turns out to be damaged."""

    @wraps(read)
    def wrapper(workspace: Workspace, /, *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return read(workspace, *args, **kwargs)
        except sqlite3.DatabaseError as error:
            workspace.recover_index(error)
            return read(workspace, *args, **kwargs)

    return wrapper


@retry_on_damage
def _current_index(workspace: Workspace, merge_fetched: bool) -> Index:
    index = workspace.open_index()
    tips = workspace.tips.memory()
    merged = merge_fetched and _merge_fetched(workspace, index, tips)
    if merged or any(index.state(ref) != tips.get(ref) for ref in (SHARED, PENDING)):
        from tekmemo_git.index.refresh import refresh

        refresh(index, workspace.store)
    return index


def _merge_fetched(workspace: Workspace, index: Index, tips: dict[str, str]) -> bool:
    """A pull that brings only memory runs no hook, so every read looks for one."""
    merged = False
    for ref, tip in _unmerged(index, tips):
        from tekmemo_git.store.absorb import absorb

        try:
            absorb(workspace.store, tip)
        except (MemoError, OSError) as error:
            if tip not in workspace.unmerged:
                notice(f"the memory fetched to {ref} is not merged: {error}")
            workspace.unmerged.add(tip)
        else:
            index.set_state(ref, tip)
            merged = True
    return merged


def _unmerged(index: Index, tips: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each tracking ref, with its tip, that is not known to be in the shared ref."""
    for ref, tip in tracking_tips(tips).items():
        if tip != tips.get(SHARED) and not (SHARED in tips and index.state(ref) == tip):
            yield ref, tip
