"""Operating-system locks, which a killed holder cannot leave behind as it can git's."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tekmemo_git.model.errors import BusyError
from tekmemo_git.system.processes import try_lock

_POLL_SECONDS = 0.01
# Git holds a ref's lock file for milliseconds; one that stays this long was left by a kill.
_STALE_SECONDS = 1.0


@contextmanager
def file_lock(path: Path, lock_timeout: float) -> Iterator[int]:
    """Hold the lock on `path`, waiting up to `lock_timeout` seconds. Gives its descriptor."""
    path.parent.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + lock_timeout
    with path.open("a") as file:
        while not try_lock(file.fileno()):
            if time.monotonic() >= deadline:
                raise BusyError
            time.sleep(_POLL_SECONDS)
        yield file.fileno()


def clear_stale_ref_locks(common_dir: Path, *refs: str) -> bool:
    """For our own refs only. True if any was locked, which none now is."""
    locked = [path for ref in refs if (path := common_dir / f"{ref}.lock").exists()]
    if locked:
        time.sleep(_STALE_SECONDS)
    for path in locked:
        path.unlink(missing_ok=True)
    return bool(locked)
