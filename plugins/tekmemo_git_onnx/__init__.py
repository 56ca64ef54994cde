"""Embeds with a whole transformer: `git memo model onnx:Xenova/all-MiniLM-L6-v2`."""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING

from tekmemo_git import MemoError

if TYPE_CHECKING:
    from tekmemo_git import Embedder

_PREFIX = "onnx:"


def memo_embedder(name: str, download: bool) -> Embedder | None:
    if not name.startswith(_PREFIX):
        return None
    if not find_spec("onnxruntime"):
        if download:
            raise MemoError(f"{name} needs ONNX Runtime; install `tekmemo-git[onnx]`")
        return None
    from tekmemo_git_onnx.transformer import load

    return load(name, name.removeprefix(_PREFIX), download)
