"""Random values in a YAML section that holds secrets, whatever their own names are."""

import re
from collections.abc import Iterator

from tekmemo_git.gate.hit import Hit
from tekmemo_git.gate.names import is_harmless
from tekmemo_git.gate.references import is_reference
from tekmemo_git.gate.values import is_identifier, is_random

_HEADINGS = ("secrets:", "credentials:", "passwords:", "tokens:", "api_keys:", "apikeys:")
_ENTRIES = r"\r?\n(?P<indent> {1,40}+)\S.*+(?:\n(?P=indent)\S.*+)*+"
_ENTRY = r"(?m)^ ++(?P<name>[\w.-]++): ++[\"']?(?P<value>[\w+/=-]{16,600}+)[\"']?\r?$"


def find_sections(text: str, lowered: str) -> Iterator[Hit]:
    for heading in _headings(lowered):
        for section in re.finditer(heading + _ENTRIES, lowered):
            for entry in re.compile(_ENTRY).finditer(text, *section.span()):
                if _is_secret(entry["value"]) and not is_harmless(entry["name"]):
                    yield Hit("assigned-secret", *entry.span("value"))


def _headings(lowered: str) -> list[str]:
    # With their line's start, so that a Kubernetes Secret's `metadata:` is not among them.
    kubernetes = ["\ndata:", "\nstringdata:"] if "kind: secret" in lowered else []
    return [heading for heading in (*_HEADINGS, *kubernetes) if heading in lowered]


def _is_secret(value: str) -> bool:
    return is_random(value, 16) and not is_identifier(value) and not is_reference(value)
