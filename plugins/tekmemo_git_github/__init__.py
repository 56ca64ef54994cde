"""GitHub and GitHub Enterprise, for `git memo pr` in a GitHub Actions job."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tekmemo_git import Forge


def memo_forge(environ: Mapping[str, str], settings: Mapping[str, str]) -> Forge | None:
    if not environ.get("GITHUB_EVENT_PATH"):
        return None
    from tekmemo_git_github.forge import GitHub
    from tekmemo_git_github.job import read_job

    return GitHub(read_job(environ), settings.get("memo.githublogin"))
