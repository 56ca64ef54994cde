"""The commit on this branch that each record described: its own, else the one of its day."""

from __future__ import annotations

from bisect import bisect_left
from datetime import datetime
from functools import lru_cache
from itertools import accumulate

from tekmemo_git.git.history import ancestors_among
from tekmemo_git.git.repo import Repo
from tekmemo_git.model.rows import RecordRow, commits_of

# History is read back to a round date, so that a running process can use the reading again.
_SEASON = 90 * 86_400


def baselines(repo: Repo, head: str, records: list[RecordRow]) -> list[str | None]:
    """Takes a few git calls in all, since a recall waits for it."""
    named = [named_commits(record) for record in records]
    ours = {head, *ancestors_among(repo, {c for each in named for c in each} - {head}, [head])}
    own = [next((commit for commit in commits if commit in ours), None) for commits in named]
    times = [datetime.fromisoformat(record["createdAt"]).timestamp() for record in records]
    dated = _commits_at(repo, head, [t for t, commit in zip(times, own, strict=True) if not commit])
    return [commit or dated[time] for commit, time in zip(own, times, strict=True)]


def named_commits(record: RecordRow) -> list[str]:
    return list(filter(None, (record.get("anchor"), *reversed(commits_of(record)))))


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
