"""The built-in detectors, the most specific first."""

from collections.abc import Iterator

from tekmemo_git.gate.hit import Hit
from tekmemo_git.gate.tokens import find_tokens


def find_secrets(text: str, path: str) -> Iterator[Hit]:
    yield from find_tokens(text)
