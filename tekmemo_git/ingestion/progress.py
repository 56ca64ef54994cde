"""How far capture has read. Losing this file costs only a second look at unpushed commits."""

from __future__ import annotations

import json
from typing import NamedTuple

from tekmemo_git.git.branches import REMOTE, Standing, default_branches
from tekmemo_git.git.repo import Repo
from tekmemo_git.ingestion.shim_state import keep, mark_seen

_PROGRESS = "capture.json"


class Progress(NamedTuple):
    local: dict[str, str]
    default: dict[str, str]
    # Commits with statements that are not yet both merged and published.
    waiting: dict[str, Standing]


def read_progress(repo: Repo) -> Progress | None:
    try:
        local, default, waiting = json.loads((repo.state_dir / _PROGRESS).read_bytes())
        standings = {commit: Standing(*each) for commit, each in dict(waiting).items()}
        return Progress(dict(local), dict(default), standings)
    except (OSError, ValueError, TypeError):
        return None


def write_progress(repo: Repo, progress: Progress) -> None:
    keep(repo.state_dir / _PROGRESS, json.dumps(progress))
    mark_seen(repo, progress.local.values())


def start_from_here(repo: Repo) -> None:
    """Leave the history that the team already has to `backfill`. Does nothing the second time."""
    if read_progress(repo) is None:
        write_progress(repo, first_progress(repo.refs(REMOTE) or default_branches(repo)))


def first_progress(known: dict[str, str]) -> Progress:
    """As if `known` had been read. They are not named as branches, so none counts as rewritten."""
    return Progress({tip: tip for tip in known.values()}, {}, {})
