"""Locks that the system frees when their holder dies."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from time import monotonic, sleep

from brain._senses import files
from brain._senses.errors import BrainError


class BusyError(BrainError):
    """Another process holds the lock."""


@contextmanager
def held(root: Path, name: str, lock_timeout: float) -> Iterator[None]:
    """Hold the lock `local/<name>`. Raises BusyError if it is not free within `lock_timeout` seconds."""
    path, deadline = Path(files.local_folder(root), name), monotonic() + lock_timeout
    with ExitStack() as releases:
        while not _take(path, releases):
            if monotonic() >= deadline:
                raise BusyError(
                    f"Another process has held the lock {path} for over {lock_timeout:g} seconds.\n"
                    "Nothing was changed. Try again, or end that process."
                )
            sleep(0.01)
        yield


def _take(path: Path, releases: ExitStack) -> bool:
    """Try once. Importing filelock takes longer than a hook may, so it serves only where `flock` does not."""
    if sys.platform != "win32":
        import fcntl

        with ExitStack() as attempt:
            try:
                file = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o644)
                attempt.callback(os.close, file)
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
            except OSError:
                pass  # filelock knows another way, or names the cause.
            else:
                releases.push(attempt.pop_all())
                return True
    import filelock

    try:
        releases.enter_context(filelock.FileLock(path).acquire(blocking=False))
    except filelock.Timeout:
        return False
    return True
