"""Where our own files are: the ones that we ship, and the per-user cache."""

import os
from pathlib import Path


def shipped(folder: str) -> Path:
    """Find `hooks` or `templates`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent.parent
    in_wheel = package / "data" / folder
    return in_wheel if in_wheel.is_dir() else package.parent / folder


def user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tekmemo-git"
