"""Gitea and Forgejo, for `git memo pr`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tekmemo_git import Discussions, Forge

_TOKENS = ("GITEA_TOKEN", "FORGEJO_TOKEN")


def memo_forge(environ: Mapping[str, str], settings: Mapping[str, str]) -> Forge | None:
    from tekmemo_git_github.job import is_gitea_job, read_job, variable
    from tekmemo_git_rest.job import token

    if not (environ.get("GITHUB_EVENT_PATH") and is_gitea_job(environ)):
        return None
    from tekmemo_git_gitea.forge import Gitea

    found = token(environ, _TOKENS) or variable(environ, "GITHUB_TOKEN")
    job = read_job(environ)._replace(is_by_forge=False)
    return Gitea(Gitea.job_access(environ, found), job, settings.get("memo.gitealogin"))


def memo_discussions(
    forge: str | None,
    site: str,
    project: str,
    password: Callable[[], str],
    environ: Mapping[str, str],
) -> Discussions | None:
    from tekmemo_git_github.job import is_gitea_job
    from tekmemo_git_rest.job import Access, Job, token

    is_job = is_gitea_job(environ)
    if forge not in ("gitea", "forgejo") and not (is_job and forge is None):
        return None
    from tekmemo_git_gitea.forge import Gitea

    if is_job:
        return Gitea(Gitea.job_access(environ, token(environ, (*_TOKENS, "GITHUB_TOKEN"))), Job())
    *folders, owner, name = f"/{project}".split("/")  # It may be served under a path.
    api_url, found = f"{site}{'/'.join(folders)}/api/v1", token(environ, _TOKENS, password)
    advice = "set GITEA_TOKEN to a token with read:repository and read:issue"
    return Gitea(Access(api_url, f"{owner}/{name}", found, "Gitea", "memo.forgeUrl", advice), Job())
