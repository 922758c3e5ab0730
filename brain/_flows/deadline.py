"""Giving up on work that an agent is waiting for. The store loses nothing when it is interrupted."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class OverdueError(BaseException):
    """Not an `Exception`, or a tick would take it for one step's failure and go on."""


@contextmanager
def at_most(seconds: int) -> Iterator[None]:
    if sys.platform == "win32":  # No alarm there. The host's own time-out has to do.
        yield
        return

    def give_up(*_: object) -> None:
        raise OverdueError(f"gave up after {seconds} seconds")

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)
