"""The built-in detectors, the most specific first."""

from collections.abc import Iterator

from tekmemo_git.gate.assignments import find_assignments
from tekmemo_git.gate.credentials import find_credentials
from tekmemo_git.gate.hit import Hit
from tekmemo_git.gate.keys import find_jwts, find_private_keys
from tekmemo_git.gate.sections import find_sections
from tekmemo_git.gate.tokens import find_tokens

# These pair package names such as `js-tokens` with hashes, though a URL in one can still leak.
_LOCKFILES = (".lock", "-lock.json", "-lock.yaml", ".lock.json", "shrinkwrap.json", "go.sum")


def find_secrets(text: str, path: str) -> Iterator[Hit]:
    # One byte a character, so that offsets hold: str.lower() can change a text's length.
    lowered = text.encode("ascii", "replace").lower().decode()
    yield from find_private_keys(text)
    yield from find_tokens(text)
    yield from find_jwts(text)
    yield from find_credentials(text, lowered)
    if not path.endswith(_LOCKFILES):
        yield from find_assignments(text, lowered)
        yield from find_sections(text, lowered)
