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
_WHOLE = 32


def find_secrets(text: str, path: str) -> Iterator[Hit]:
    # One byte a character, so that offsets hold: str.lower() can change a text's length.
    lowered = text.encode("ascii", "replace").lower().decode()
    yield from find_private_keys(text)
    yield from find_tokens(text)
    yield from find_jwts(text)
    by_place = [*find_credentials(text, lowered)]
    if not path.endswith(_LOCKFILES):
        by_place += [*find_assignments(text, lowered), *find_sections(text, lowered)]
    yield from (hit for hit in by_place if not _is_cut_short(text, hit))


def _is_cut_short(text: str, hit: Hit) -> bool:
    """As examples are. Three dots after a long value may only end the sentence."""
    dots = ("...", "[...]") if hit.end - hit.start < _WHOLE else ()
    return text.startswith(("…", "[…]", *dots), hit.end)
