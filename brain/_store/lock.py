"""Locks that the system frees when their holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from brain._senses import files
from brain._senses.errors import BrainError


class BusyError(BrainError):
    """Another process holds the lock."""


@contextmanager
def held(root: Path, name: str, lock_timeout: float) -> Iterator[None]:
    """Hold the lock `local/<name>`. Raises BusyError if it is not free within `lock_timeout` seconds."""
    import filelock

    lock = filelock.FileLock(Path(files.local_folder(root), name))
    try:
        lock.acquire(timeout=lock_timeout, poll_interval=0.01)
    except filelock.Timeout:
        raise BusyError(
            f"Another process has held the lock {lock.lock_file} for over {lock_timeout:g} seconds.\n"
            "Nothing was changed. Try again, or end that process."
        ) from None
    try:
        yield
    finally:
        lock.release()
