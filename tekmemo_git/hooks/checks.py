"""The stages that can refuse a commit. They need no store, and any failure of the gate blocks."""

from __future__ import annotations

import re
from contextlib import suppress

from tekmemo_git.gate.engine import Gate
from tekmemo_git.gate.message import commit_text
from tekmemo_git.gate.report import print_findings, print_skipped
from tekmemo_git.gate.sources import Scan, scan_message, scan_staged
from tekmemo_git.git.repo import Repo
from tekmemo_git.hooks.failures import LOCK_TIMEOUT
from tekmemo_git.ingestion.shim_state import reads_every_commit
from tekmemo_git.plugins.manager import Plugins
from tekmemo_git.setup.runner import upgrade_runner
from tekmemo_git.system.terminal import notice


def check_staged() -> int:
    from tekmemo_git.hooks.reminder import remind
    from tekmemo_git.records.workspace import Workspace

    workspace = Workspace(lock_timeout=LOCK_TIMEOUT)
    repo, plugins = workspace.repo, workspace.plugins
    if verdict(scan_staged(repo, Gate.for_repo(repo, plugins))):
        return 1
    remind(workspace)
    # The last Python before post-commit, whose shim must know of a newly installed plugin.
    upgrade_runner(repo)
    with suppress(OSError):
        reads_every_commit(repo, plugins)
    return 0


def check_message(file: str) -> int:
    repo = Repo()
    refused = verdict(scan_message(repo, Gate.for_repo(repo, Plugins()), file))
    # An error about a trailer may quote it, so it waits until the message is free of secrets.
    if refused or _has_bad_trailers(repo, file):
        notice(f"your message is kept; to mend it, commit with -e -F '{repo.start / file}'")
        return 1
    return 0


def verdict(scan: Scan) -> int:
    print_skipped(scan.skipped)
    print_findings(scan.findings)
    return 1 if scan.findings else 0


def _has_bad_trailers(repo: Repo, file: str) -> bool:
    """What is only likely to be a mistake is said, and refuses nothing."""
    text = commit_text(repo, file)
    if not re.search(r"(?im)^[^\w\n]*[dcgpms][a-z]{3,11}[* ]*:", text):
        return False
    from tekmemo_git.ingestion.trailer_checks import misspellings, superseded_ids, trailer_problems

    problems = trailer_problems(text)
    for problem in (*problems, *misspellings(text)):
        notice(problem)
    if not problems and (ids := superseded_ids(text)):
        from tekmemo_git.hooks.reminder import warn_of_unknown

        warn_of_unknown(ids)
    return bool(problems)
