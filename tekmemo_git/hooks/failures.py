"""Work that must never stop a commit, rebase or push."""

from collections.abc import Iterator
from contextlib import contextmanager

from tekmemo_git.model.errors import MemoError
from tekmemo_git.system.terminal import notice

# Seconds that a hook waits for another writer.
LOCK_TIMEOUT = 2.0


@contextmanager
def warn_on_failure(consequence: str) -> Iterator[None]:
    """Turn any failure, a bug of ours included, into one line."""
    try:
        yield
    except Exception as error:
        cause = error if isinstance(error, MemoError | OSError) else repr(error)
        notice(f"{consequence}: {cause}")
