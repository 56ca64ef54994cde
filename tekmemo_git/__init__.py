"""A team's memory on a git ref. The names below are the whole public Python API."""

from importlib import import_module

TYPE_CHECKING = False  # Importing typing for its own flag would slow every hook.
if TYPE_CHECKING:
    from typing import Any

    from pluggy import HookimplMarker

    from tekmemo_git.bot.forge import Comment as Comment
    from tekmemo_git.bot.forge import Forge as Forge
    from tekmemo_git.bot.forge import PullRequest as PullRequest
    from tekmemo_git.embedding.protocol import Embedder as Embedder
    from tekmemo_git.errors import MemoError as MemoError
    from tekmemo_git.store.notes_format import read_notes as read_notes
    from tekmemo_git.values import Commit as Commit
    from tekmemo_git.values import ImportItem as ImportItem

    hookimpl: HookimplMarker

# Each name loads on first use, so that a command pays only for what it touches.
_HOMES = {
    "Comment": "bot.forge",
    "Commit": "values",
    "Embedder": "embedding.protocol",
    "Forge": "bot.forge",
    "ImportItem": "values",
    "MemoError": "errors",
    "PullRequest": "bot.forge",
    "hookimpl": "hookspecs",
    "read_notes": "store.notes_format",
}


def __getattr__(name: str) -> "Any":
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
