"""Small state files, which other processes read at any time."""

import os
from pathlib import Path


def read_text(file: Path) -> str | None:
    return file.read_bytes().decode(errors="replace") if file.is_file() else None


def replace_text(file: Path, text: str) -> None:
    """In one step, and without a write if the file holds `text` already."""
    if read_text(file) != text:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_suffix(f".{os.getpid()}")
        draft.write_bytes(text.encode())
        draft.replace(file)
