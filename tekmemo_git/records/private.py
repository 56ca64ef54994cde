"""What unpushed commits have done to shared records. It holds in this clone alone."""

from __future__ import annotations

import json

from tekmemo_git.git.repo import Repo
from tekmemo_git.records.lifecycle import News
from tekmemo_git.system.files import read_text, replace_text

_FILE = "private-status.json"


def read_private(repo: Repo) -> dict[str, News]:
    try:
        return dict(json.loads(read_text(repo.state_dir / _FILE) or "{}"))
    except (ValueError, TypeError):
        return {}


def write_private(repo: Repo, news: dict[str, News]) -> None:
    if news or (repo.state_dir / _FILE).exists():
        replace_text(repo.state_dir / _FILE, json.dumps(news))
