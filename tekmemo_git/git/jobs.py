"""Work too slow to make anyone wait for. A read never depends on its having run."""

import sys

from tekmemo_git.git.repo import Repo
from tekmemo_git.system.processes import start_detached


def start(repo: Repo, job: str) -> None:
    """Run `git memo hook JOB` on its own."""
    # -P: a folder of the working tree must not stand in for one of our modules.
    command = (sys.executable, "-P", "-m", "tekmemo_git", "hook", job)
    start_detached(command, repo.root, repo.environment())
