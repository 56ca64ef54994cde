"""GitHub and GitHub Enterprise, for `git memo pr`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tekmemo_git import Discussions, Forge


def memo_forge(environ: Mapping[str, str], settings: Mapping[str, str]) -> Forge | None:
    from tekmemo_git_github.job import is_gitea_job, read_job, variable

    if not environ.get("GITHUB_EVENT_PATH") or is_gitea_job(environ):
        return None
    from tekmemo_git_github.forge import GitHub

    access = GitHub.job_access(environ, variable(environ, "GITHUB_TOKEN"))
    return GitHub(access, read_job(environ), settings.get("memo.githublogin"))


def memo_discussions(
    forge: str | None,
    site: str,
    project: str,
    password: Callable[[], str],
    environ: Mapping[str, str],
) -> Discussions | None:
    from tekmemo_git_rest.job import Access, Job, token

    from tekmemo_git_github.job import is_gitea_job

    is_gitea = is_gitea_job(environ)
    is_job = (
        bool(environ.get("GITHUB_API_URL") and environ.get("GITHUB_REPOSITORY")) and not is_gitea
    )
    if forge != "github" and not (is_job and forge is None):
        return None
    from tekmemo_git_github.forge import GitHub

    names = ("GH_TOKEN",) if is_gitea else ("GITHUB_TOKEN", "GH_TOKEN")
    if is_job:
        return GitHub(GitHub.job_access(environ, token(environ, names)), Job())
    is_cloud = site == "https://github.com" or site.endswith(".ghe.com")
    api_url = site.replace("://", "://api.") if is_cloud else f"{site}/api/v3"
    advice = "set GITHUB_TOKEN to a token that can read this repository's pull requests"
    found = token(environ, names, password)
    return GitHub(Access(api_url, project, found, "GitHub", "memo.forgeUrl", advice), Job())
