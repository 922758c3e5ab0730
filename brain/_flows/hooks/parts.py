"""An agent is waiting, so a hook works in parts, and may give any up. The store loses nothing by that."""

import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from brain._flows.opening import open_mind, recovering
from brain._senses import sessions
from brain._senses.hosts.hooks import Hook
from brain._store.mind import Mind

_LOCK_SECONDS = 1
_SECONDS_A_PART = 6
_SHARE_A_PART = 0.8  # Of the time that is left, so that the later parts and the answer get some.


class OverdueError(BaseException):
    """Not an `Exception`, or a tick would take it for one step's failure and go on."""


def open_for_hook(root: str) -> Mind:
    warnings.simplefilter("ignore")  # A host may show whatever a hook writes.
    mind = open_mind(root)
    mind.patience = _LOCK_SECONDS
    return mind


@contextmanager
def part(mind: Mind, hook: Hook) -> Iterator[None]:
    """A part that fails or overruns is logged, and the hook goes on with the next."""
    try:
        with _at_most(min(_SECONDS_A_PART, _SHARE_A_PART * hook.seconds_left())), recovering(mind):
            yield
    except (Exception, OverdueError) as error:
        sessions.log_error(str(mind.root), hook.name, error)


@contextmanager
def _at_most(seconds: float) -> Iterator[None]:
    if sys.platform == "win32":  # No alarm there. The hook as a whole still ends in time.
        yield
        return

    def give_up(*_: object) -> None:
        raise OverdueError(f"gave up after {seconds:.1f} seconds")

    signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, max(seconds, 0.05))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
