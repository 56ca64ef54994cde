"""A team's memory on a git ref. The names below are the whole public Python API."""

from importlib import import_module

TYPE_CHECKING = False  # Importing typing for its own flag would slow every hook.
if TYPE_CHECKING:
    from typing import Any

    from pluggy import HookimplMarker

    from tekmemo_git.api.graph import Edge as Edge
    from tekmemo_git.api.graph import Neighbour as Neighbour
    from tekmemo_git.api.graph import Node as Node
    from tekmemo_git.api.graph import NodeType as NodeType
    from tekmemo_git.api.memory import Memory as Memory
    from tekmemo_git.api.results import AskResult as AskResult
    from tekmemo_git.api.results import Event as Event
    from tekmemo_git.api.results import NodeHit as NodeHit
    from tekmemo_git.api.results import Passage as Passage
    from tekmemo_git.api.results import RecallResult as RecallResult
    from tekmemo_git.api.results import Record as Record
    from tekmemo_git.api.results import RecordHit as RecordHit
    from tekmemo_git.api.results import WriteResult as WriteResult
    from tekmemo_git.bot.forge import Comment as Comment
    from tekmemo_git.bot.forge import Forge as Forge
    from tekmemo_git.bot.forge import PullRequest as PullRequest
    from tekmemo_git.embedding.protocol import Embedder as Embedder
    from tekmemo_git.errors import MemoError as MemoError
    from tekmemo_git.errors import NotFoundError as NotFoundError
    from tekmemo_git.errors import SecretError as SecretError
    from tekmemo_git.models import RecordInput as RecordInput
    from tekmemo_git.models import SourceRef as SourceRef
    from tekmemo_git.store.notes_format import read_notes as read_notes
    from tekmemo_git.values import Commit as Commit
    from tekmemo_git.values import ImportItem as ImportItem

    hookimpl: HookimplMarker

# Each name loads on first use, so that a command pays only for what it touches.
_HOMES = {
    "AskResult": "api.results",
    "Comment": "bot.forge",
    "Commit": "values",
    "Edge": "api.graph",
    "Embedder": "embedding.protocol",
    "Event": "api.results",
    "Forge": "bot.forge",
    "ImportItem": "values",
    "MemoError": "errors",
    "Memory": "api.memory",
    "Neighbour": "api.graph",
    "Node": "api.graph",
    "NodeHit": "api.results",
    "NodeType": "api.graph",
    "NotFoundError": "errors",
    "Passage": "api.results",
    "PullRequest": "bot.forge",
    "RecallResult": "api.results",
    "Record": "api.results",
    "RecordHit": "api.results",
    "RecordInput": "models",
    "SecretError": "errors",
    "SourceRef": "models",
    "WriteResult": "api.results",
    "hookimpl": "hookspecs",
    "read_notes": "store.notes_format",
}


def __getattr__(name: str) -> "Any":
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
