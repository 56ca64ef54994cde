"""How far the hooks have read. Losing these files costs only a second look at unpushed commits."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from tekmemo_git.git.branches import REMOTE, CommitState, default_branches
from tekmemo_git.git.repo import Repo
from tekmemo_git.ingestion.shim_state import mark_adrs_waiting, mark_seen
from tekmemo_git.model.values import Revert
from tekmemo_git.system.files import read_text, replace_text

# The first has the shape that earlier releases read, since two of them can share a clone.
_PROGRESS, _DETAILS = "capture.json", "capture-details.json"


class Progress(NamedTuple):
    local: dict[str, str]
    default: dict[str, str]
    # Commits that say something, and are not yet both merged and pushed.
    waiting: dict[str, CommitState]
    reverts: Sequence[Revert] = ()  # Those among them.
    adr_commits: Sequence[str] = ()
    tips: Sequence[str] = ()  # Of the branches that proposals are on, or were before a deletion.
    in_review: Sequence[str] = ()


def read_progress(repo: Repo) -> Progress | None:
    try:
        local, default, waiting = json.loads(read_text(repo.state_dir / _PROGRESS) or "")
        reverts, adr_commits, tips, in_review = json.loads(
            read_text(repo.state_dir / _DETAILS) or "[[], [], [], []]"
        )
        states = {commit: CommitState(*each) for commit, each in dict(waiting).items()}
        return Progress(
            dict(local),
            dict(default),
            states,
            [Revert(*each) for each in reverts],
            list(adr_commits),
            list(tips),
            list(in_review),
        )
    except (OSError, ValueError, TypeError):
        return None


def write_progress(repo: Repo, progress: Progress) -> None:
    replace_text(repo.state_dir / _DETAILS, json.dumps(progress[3:]))
    replace_text(repo.state_dir / _PROGRESS, json.dumps(progress[:3]))
    mark_seen(repo, progress.local.values())
    mark_adrs_waiting(repo, bool(progress.adr_commits))


def start_from_here(repo: Repo) -> None:
    """Leave the history that the team already has to `backfill`. Does nothing the second time."""
    if read_progress(repo) is None:
        write_progress(repo, first_progress(repo.refs(REMOTE) or default_branches(repo)))


def first_progress(known: dict[str, str]) -> Progress:
    """As if `known` had been read. They are not named as branches, so none counts as rewritten."""
    return Progress({tip: tip for tip in known.values()}, {}, {})
