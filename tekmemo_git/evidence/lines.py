"""Knowing a line of code again after it was moved or formatted."""

from __future__ import annotations

from zlib import crc32

# What a formatter, or a change of comment style, may add or take away.
_LAYOUT = b" \t\r\"'`;,(){}/*#"
_MIN_CHARACTERS = 5


def bare(line: bytes) -> bytes:
    return line.translate(None, _LAYOUT)


def line_keys(text: bytes) -> list[int]:
    """A number for each line, which is 0 for one too short to tell from others."""
    return [crc32(line) if len(line) >= _MIN_CHARACTERS else 0 for line in bare(text).split(b"\n")]
