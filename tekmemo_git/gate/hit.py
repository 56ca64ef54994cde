"""What a detector reports."""

from typing import NamedTuple


class Hit(NamedTuple):
    """A rule's name and the offsets of the secret itself, without its name or quotes."""

    rule: str
    start: int
    end: int
