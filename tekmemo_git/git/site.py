"""The web site behind a remote."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from tekmemo_git.git.remote import memory_remote, remotes, without_credentials
from tekmemo_git.git.repo import Repo

# No other host is guessed at by its name, since a token follows.
_FORGES = {
    "https://github.com": "github",
    "https://gitlab.com": "gitlab",
    "https://codeberg.org": "gitea",
    "https://gitea.com": "gitea",
}
_ADDRESS = re.compile(
    r"(?i)(?:(?P<scheme>https?|ssh|git|git\+ssh)://(?:[^/]*@)?(?P<host>[^/]+?)(?P<port>:\d+)?/"
    r"|(?:[^/:]*@)?(?P<scp_host>[^/:]{2,}):(?!//)/?)(?P<path>.+?)/*"
)


class Site(NamedTuple):
    forge: str | None
    url: str
    project: str


def home_remote(repo: Repo) -> str | None:
    return memory_remote(repo) or ("origin" if "origin" in remotes(repo) else None)


def site_of(repo: Repo, remote: str | None) -> Site:
    """`url` and `project` are empty for a remote that is no web address, such as a folder."""
    forge = (repo.setting("memo.forge") or "").strip().lower() or None
    found = web_address(_url_of(repo, remote))
    if not found:
        return Site(forge, "", "")
    url, path = found
    if url not in _FORGES:
        url = without_credentials(repo.setting("memo.forgeurl") or url).rstrip("/")
    project = f"/{path}".removeprefix(urlsplit(url).path + "/").lstrip("/").removesuffix(".git")
    return Site(_FORGES.get(url, forge), url, project)


def web_address(git_url: str) -> tuple[str, str] | None:
    """The site, without credentials, and the path on it. SSH is taken to have https beside it."""
    found = _ADDRESS.fullmatch(git_url)
    if not found:
        return None
    host, scheme = (found["host"] or found["scp_host"]).lower(), (found["scheme"] or "").lower()
    is_web = scheme.startswith("http")
    return f"{scheme}://{host}{found['port'] or ''}" if is_web else f"https://{host}", found["path"]


def is_same_place(repo: Repo, one: str, other: str) -> bool:
    """Whether two URLs lead to one repository, as its https and its SSH address do."""

    def place(url: str) -> tuple[str, str]:
        found = web_address(url)
        if found is None:
            return "/", str((repo.root / url.removeprefix("file://")).resolve()).removesuffix(
                ".git"
            )
        domain = (urlsplit(found[0]).hostname or "").split(".")[-2:]
        # A host with no dot is an alias in SSH's config, and could be any.
        return ".".join(domain) if domain[1:] else "", found[1].lower().removesuffix(".git")

    (host, path), (other_host, other_path) = place(one), place(other)
    return path == other_path and (host == other_host or not (host and other_host))


def saved_password(repo: Repo, remote: str | None, site: Site) -> str:
    """From the remote's URL or git's credential helper. Nobody is prompted."""
    own = _url_of(repo, remote)
    url = own if without_credentials(own).startswith(f"{site.url}/") else site.url
    quiet = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GCM_INTERACTIVE": "never"}
    done = repo.run("credential", "fill", stdin=f"url={url}\n".encode(), check=False, env=quiet)
    found = re.search(r"(?m)^password=(.*)", done.stdout.decode(errors="replace"))
    return found[1] if found else ""


def _url_of(repo: Repo, remote: str | None) -> str:
    """`insteadOf` counts for a shorthand, but not where it only leads to a mirror."""
    written = repo.config.get(f"remote.{remote}.url", [""])[0]
    is_whole = not written or "://" in written or "@" in written
    return written if is_whole else repo.text("remote", "get-url", "--", str(remote))
