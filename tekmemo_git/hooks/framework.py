"""The hooks of .pre-commit-hooks.yaml. The framework gives git's arguments as variables."""

from __future__ import annotations

import os
from collections.abc import Callable

from tekmemo_git.gate.engine import Gate
from tekmemo_git.gate.sources import Scan, scan_paths, scan_staged
from tekmemo_git.gate.staged import staged_files
from tekmemo_git.git.repo import Repo
from tekmemo_git.hooks.checks import verdict
from tekmemo_git.hooks.failures import LOCK_TIMEOUT
from tekmemo_git.plugins.manager import Plugins
from tekmemo_git.setup.places import reaches_ours

RunStage = Callable[[list[str], list[str]], int]


def run_job(job: str, files: list[str], run_stage: RunStage) -> int:
    repo = Repo()
    if job in ("secrets", "constraints") and not _in_commit():
        return _scan_files(repo, files) if job == "secrets" else 0
    # With both installs the native hook does the work, since git tells it more.
    if reaches_ours(repo, _stage_of(job)):
        return 0
    if job == "secrets":
        return _scan_commit(repo, files)
    if job == "constraints":
        from tekmemo_git.hooks.reminder import remind
        from tekmemo_git.records.workspace import Workspace

        remind(Workspace(repo, LOCK_TIMEOUT), list(staged_files(repo)))
        return 0
    return run_stage([job, *_arguments(job, files)], _updates())


def _in_commit() -> bool:
    """Git names the staging area to the hooks of a commit. `pre-commit run` does not."""
    return "GIT_INDEX_FILE" in os.environ


def _stage_of(job: str) -> str:
    if job not in ("secrets", "constraints"):
        return job
    merging = any(name.startswith("GITHEAD_") for name in os.environ)
    return "pre-merge-commit" if merging else "pre-commit"


def _scan_files(repo: Repo, files: list[str]) -> int:
    return verdict(scan_paths(repo, Gate.for_repo(repo, Plugins()), files))


def _scan_commit(repo: Repo, files: list[str]) -> int:
    """Added lines only, as the native hook does, in the files that the team has not excluded."""
    scan = scan_staged(repo, Gate.for_repo(repo, Plugins()))
    wanted = {os.fsencode(file).decode(errors="replace") for file in files}
    return verdict(Scan([each for each in scan.findings if each.path in wanted], scan.skipped))


def _arguments(stage: str, files: list[str]) -> list[str]:
    names = {
        "post-rewrite": ["REWRITE_COMMAND"],
        "post-checkout": ["FROM_REF", "TO_REF", "CHECKOUT_TYPE"],
        "pre-push": ["REMOTE_NAME"],
    }
    return [_given(name) for name in names.get(stage, ())] or files


def _updates() -> list[str]:
    """The framework names only the first ref of a push. The next hook sees the others arrive."""
    local, remote = _given("LOCAL_BRANCH"), _given("REMOTE_BRANCH")
    return [f"{local} {_given('TO_REF') or local} {remote} 0"] if local else []


def _given(name: str) -> str:
    return os.environ.get(f"PRE_COMMIT_{name}", "")
