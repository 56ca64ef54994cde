"""The GitHub Actions workflow that runs the bot."""

from __future__ import annotations

import json
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import quote, urlsplit

from tekmemo_git.git.repo import Repo
from tekmemo_git.model.errors import MemoError
from tekmemo_git.system.terminal import notice
from tekmemo_git.views.templating import render

WORKFLOW = ".github/workflows/tekmemo.yml"


def write_workflow(repo: Repo) -> Path:
    """Write the workflow, unless a file is there already."""
    if not repo.has_worktree:
        raise MemoError("a bare repository cannot hold a workflow file; run this in a clone")
    path, source = repo.root / WORKFLOW, install_source()
    text = render("github-workflow.yml.j2", {"source": source}).rstrip() + "\n"
    if not path.exists() and not path.is_symlink():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        if not source:
            notice(
                f"set TEKMEMO_SOURCE, in {WORKFLOW} or as a repository variable, to the URL that "
                "CI should install tekmemo-git from, such as git+https://HOST/OWNER/tekmemo-git@COMMIT"
            )
    elif path.read_text(encoding="utf-8-sig", errors="replace") != text:
        notice(f"kept {WORKFLOW}, which differs from ours; delete it first to get a new one")
    return path


def install_source() -> str | None:
    """Where this copy came from, pinned and without credentials, if CI can install from there."""
    origin = json.loads(distribution("tekmemo-git").read_text("direct_url.json") or "{}")
    url = urlsplit(origin.get("url", ""))
    if url.scheme not in ("https", "ssh"):
        return None
    user = "git@" if url.scheme == "ssh" else ""
    source = f"{url.scheme}://{user}{url.netloc.rpartition('@')[2]}{url.path}"
    if vcs := origin.get("vcs_info"):
        source = f"{vcs['vcs']}+{source}@{vcs['commit_id']}"
    pins = {
        "sha256": origin.get("archive_info", {}).get("hashes", {}).get("sha256"),
        "subdirectory": origin.get("subdirectory"),
    }
    fragment = "&".join(f"{name}={value}" for name, value in pins.items() if value)
    return quote(f"{source}#{fragment}" if fragment else source, safe="%#&+/:=@")
