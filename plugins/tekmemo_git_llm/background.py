"""Starting enrichment without making the writer wait for it."""

import subprocess
import sys
from pathlib import Path


def start_enrichment(root: Path, keys: list[str]) -> None:

    # -P keeps the repository's own files off the import path.
    command = [sys.executable, "-P", "-m", "tekmemo_git", "enrich", "--background", "--", *keys]
    nowhere = subprocess.DEVNULL
    subprocess.Popen(
        command, cwd=root, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
    )
