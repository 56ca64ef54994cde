"""Operating-system locks, which a killed holder cannot leave behind."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tekmemo_git.errors import BusyError

_POLL_SECONDS = 0.01


@contextmanager
def held(path: Path, patience: float) -> Iterator[int]:
    """Hold the lock on `path`, waiting up to `patience` seconds. Gives its descriptor."""
    path.parent.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + patience
    with path.open("a") as file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise BusyError from None
                time.sleep(_POLL_SECONDS)
        yield file.fileno()
