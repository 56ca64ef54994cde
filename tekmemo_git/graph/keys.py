"""How nodes and edges are named."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tekmemo_git.index.index import Index
from tekmemo_git.model.errors import NotFoundError
from tekmemo_git.model.people import PROFILE, person
from tekmemo_git.model.rows import EdgeRow, Link

if TYPE_CHECKING:
    from tekmemo_git.records.change import Change


def sentence(edge: EdgeRow | Link) -> str:
    ends = edge["nodes"]
    if len(ends) == 2:
        return f"{ends[0]} -[{edge['label']}]-> {ends[1]}"
    return f"[{edge['label']}] {', '.join(ends)}"


def stored_key(change: Change, typed: str) -> str:
    """Memory is shared, so `user_profile` is another node for each person."""
    return person(change.author)[0] if typed == PROFILE else typed


def missing(index: Index, typed: str, what: str = "node") -> NotFoundError:
    from difflib import get_close_matches

    if typed == PROFILE:
        return NotFoundError("you have no profile yet; it appears with your first node or record")
    keys = {key.lower(): key for key in index.node_keys()}
    close = get_close_matches(typed.lower(), keys, n=1, cutoff=0.7)
    hint = f"did you mean {keys[close[0]]}?" if close else "`git memo node list` shows the nodes"
    return NotFoundError(f"no {what} has the key {typed[:80]!r}; {hint}")
