"""Finding a static model by name: a folder, or a hub model in the per-user cache."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from tekmemo_git.system.locations import user_cache
from tekmemo_git.system.terminal import notice

if TYPE_CHECKING:
    from tekmemo_git.index.embedding.table import StaticEmbedder

_HUB_NAME = r"\w[\w.-]*/\w[\w.-]*"


def load_static(name: str, download: bool) -> StaticEmbedder | None:
    if not re.fullmatch(_HUB_NAME, name):
        return _open(name, Path(name).expanduser(), "`git memo model NAME` chooses another")
    folder = user_cache() / "models" / name.lower().replace("/", "--")
    if download:
        from tekmemo_git.index.embedding.download import ensure_downloaded

        ensure_downloaded(name, folder)
    return _open(name, folder, "`git memo model` downloads it again")


def _open(name: str, folder: Path, remedy: str) -> StaticEmbedder | None:
    if not folder.is_dir():
        return None
    from tekmemo_git.index.embedding.table import StaticEmbedder

    try:
        return StaticEmbedder(name, folder)
    except (OSError, ValueError, KeyError) as error:
        notice(f"the model in {folder} is damaged or unsupported ({error}); {remedy}")
        return None
