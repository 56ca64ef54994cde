"""Work too slow to make anyone wait for. A read never depends on its having run."""

import subprocess
import sys

from tekmemo_git.git.repo import Repo


def start(repo: Repo, job: str) -> None:
    """Run `git memo hook JOB` on its own, holding none of the pipes that git's caller waits on."""
    subprocess.Popen(
        # -P: a folder of the working tree must not stand in for one of our modules.
        (sys.executable, "-P", "-m", "tekmemo_git", "hook", job),
        cwd=repo.root,
        env=repo.environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
