"""What Actions tells a job. Gitea's and Forgejo's runners set the same variables as GitHub's."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

from tekmemo_git_rest.job import Job, required

from tekmemo_git import MemoError


def is_gitea_job(environ: Mapping[str, str]) -> bool:
    is_flagged = bool(environ.get("GITEA_ACTIONS") or environ.get("FORGEJO_ACTIONS"))
    return is_flagged or environ.get("GITHUB_API_URL", "").rstrip("/").endswith("/api/v1")


def variable(environ: Mapping[str, str], name: str) -> str:
    value = f"${{{{ github.{name.removeprefix('GITHUB_').lower()} }}}}"
    return required(environ, name, f"add `{name}: {value}` to the step's env")


def read_job(environ: Mapping[str, str]) -> Job:
    try:
        event = json.loads(Path(environ["GITHUB_EVENT_PATH"]).read_bytes())
    except (OSError, ValueError) as error:
        raise MemoError(f"cannot read the event in GITHUB_EVENT_PATH: {error}") from None
    job = Job(summary_file=environ.get("GITHUB_STEP_SUMMARY"))
    match event:
        case {"pull_request": {"number": int(number)}}:
            return job._replace(number=number)
        case {"issue": {"number": int(number), "pull_request": marker}} if marker is not None:
            return job._replace(number=number)
        case {"after": str(after), "commits": list(commits)}:
            # Gitea lists only a few of them, and GitHub's own merges are committed by `web-flow`.
            pushed = [each["id"] for each in commits if each["id"] != after]
            committer = (event.get("head_commit") or {}).get("committer") or {}
            is_by_forge = not committer or committer.get("username") == "web-flow"
            return job._replace(pushed=[*pushed, after] if commits else [], is_by_forge=is_by_forge)
    raise MemoError("this job's event is not about a pull request; pass --range BASE..HEAD")
