"""The commit on this branch that each record described: its own, else the one of its day."""

from __future__ import annotations

import re
from bisect import bisect_left
from datetime import datetime
from functools import lru_cache
from itertools import accumulate

from tekmemo_git.git.repo import Repo
from tekmemo_git.model.rows import Row, commits_of

# History is read back to a round date, so that a running process can use the reading again.
_SEASON = 90 * 86_400


def baselines(repo: Repo, head: str, records: list[Row]) -> list[str | None]:
    """Takes a few git calls in all, since a recall waits for it."""
    named = [_named_commits(record) for record in records]
    ours = _ancestors(repo, head, {commit for commits in named for commit in commits})
    own = [next((commit for commit in commits if commit in ours), None) for commits in named]
    times = [datetime.fromisoformat(record["createdAt"]).timestamp() for record in records]
    dated = _commits_at(repo, head, [t for t, commit in zip(times, own, strict=True) if not commit])
    return [commit or dated[time] for commit, time in zip(own, times, strict=True)]


def _named_commits(record: Row) -> list[str]:
    named = (record.get("anchor", ""), *reversed(commits_of(record)))
    return [each for each in named if re.fullmatch("[0-9a-f]{40}", each)]


def _ancestors(repo: Repo, head: str, commits: set[str]) -> set[str]:
    """Those of `commits` that this clone has, and that `head` descends from."""
    if commits <= {head}:
        return commits
    request = "".join(f"{commit}\n" for commit in commits).encode()
    # `--missing` keeps a partial clone from going to the network for them.
    listing = ("rev-list", "--ignore-missing", "--missing=allow-any", "--stdin")
    present = repo.text(*listing, "--no-walk", stdin=request, check=False).split()
    elsewhere = repo.text(*listing, f"^{head}", stdin=request, check=False).split()
    return set(present) - set(elsewhere)


def _commits_at(repo: Repo, head: str, times: list[float]) -> dict[float, str | None]:
    if not times:
        return {}
    commits, ages = _timeline(repo, head, max(int(min(times)), 0) // _SEASON * _SEASON)
    return {time: commits[bisect_left(ages, -time)] for time in times}


@lru_cache(maxsize=8)
def _timeline(repo: Repo, head: str, since: int) -> tuple[list[str | None], list[int]]:
    """This branch's commits, newest first, and their times negated, which then ascend."""
    options = ("--first-parent", "--timestamp", "--parents", f"--max-age={since}")
    lines = [line.split() for line in repo.text("rev-list", *options, head).split("\n") if line]
    # The commit before the first one listed stands for all earlier times.
    commits = [*(line[1] for line in lines), next(iter(lines[-1][2:]), None) if lines else head]
    # Clocks disagree, so no commit counts as later than its child.
    return commits, list(accumulate((-int(line[0]) for line in lines), max))
