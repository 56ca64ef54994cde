"""Fetching a model from the hub and keeping its token table as a model2vec model."""

from __future__ import annotations

import json
import shutil
import zlib
from pathlib import Path

from tekmemo_git.git.locks import file_lock
from tekmemo_git.index.embedding.table import TENSOR_FILE, TOKENIZER_FILE, StaticEmbedder
from tekmemo_git.system.terminal import notice

_FILES = (TOKENIZER_FILE, TENSOR_FILE)
_CONFIG_FILE = "config.json"
_LOCK_TIMEOUT, _HUB_TIMEOUT = 600, 10


def ensure_downloaded(name: str, folder: Path) -> None:
    """Leave a whole model in `folder`, or what was there before if the hub does not give one."""
    if _is_intact(folder):
        return
    with file_lock(folder.parent / "download.lock", _LOCK_TIMEOUT):
        # One name for every attempt, so that what a killed one left is cleared by the next.
        staging = folder.parent / "download"
        try:
            if not _is_intact(folder) and _fetch(name, staging / "hub"):
                _convert(StaticEmbedder(name, staging / "hub"), staging / "hub", staging / "model")
                shutil.rmtree(folder, ignore_errors=True)
                (staging / "model").rename(folder)
        except ValueError as error:
            notice(f"{name} cannot serve as a static model: {error}")
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _fetch(name: str, folder: Path) -> bool:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        # A download retries for a long while. This fails at once if the hub is out of reach.
        get_hf_file_metadata(hf_hub_url(name, TENSOR_FILE), timeout=_HUB_TIMEOUT)
        for file in _FILES:
            hf_hub_download(name, file, local_dir=folder)
    except Exception:  # Offline, refused and absent raise unrelated types, by HTTP library.
        return False
    return True


def _convert(model: StaticEmbedder, source: Path, target: Path) -> None:
    from safetensors.numpy import save_file

    target.mkdir(exist_ok=True)
    save_file(model.tensors, target / TENSOR_FILE)
    shutil.copyfile(source / TOKENIZER_FILE, target / TOKENIZER_FILE)
    (target / _CONFIG_FILE).write_text(_config(target))


def _is_intact(folder: Path) -> bool:
    try:
        return (folder / _CONFIG_FILE).read_bytes() == _config(folder).encode()
    except OSError:
        return False


def _config(folder: Path) -> str:
    checksums = {file: zlib.crc32((folder / file).read_bytes()) for file in _FILES}
    return json.dumps({"model_type": "model2vec", "normalize": True, "crc32": checksums})
