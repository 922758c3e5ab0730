"""Running a hook's work in time-limited steps, since an agent is waiting. Giving one up loses nothing."""

import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from brain._app.plugins import open_brain
from brain._core.brain import OpenBrain, recovering
from brain._senses import find
from brain._senses.hook import sessions
from brain._senses.hosts.hooks import Hook

_LOCK_SECONDS = 1
_SECONDS_A_STEP = 6
_SHARE_A_STEP = 0.8  # Of the time that is left, so that the later steps and the answer get some.


class OverdueError(BaseException):
    """A hook's step ran out of time.

    It is not an `Exception`, or a tick would take it for one step's failure and go on.
    """


def provided(cwd: str, hook: Hook) -> str | None:
    """The brain for a session that starts after `brain setup`. A failure to make one is kept for `doctor`."""
    from brain._app.init import provide

    warnings.simplefilter("ignore")
    try:
        return provide(cwd)
    except Exception as error:
        sessions.log_error(find.personal_brain(), hook.name, error)
        return find.find_brain(cwd)


def open_for_hook(root: str) -> OpenBrain:
    """Open a brain with a short lock timeout, and silence warnings."""
    warnings.simplefilter("ignore")  # A host may show whatever a hook writes.
    brain = open_brain(root)
    brain.lock_timeout = _LOCK_SECONDS
    return brain


@contextmanager
def guarded_step(brain: OpenBrain, hook: Hook) -> Iterator[None]:
    """Run a block under a time limit. If it fails or overruns, log that and carry on after it."""
    try:
        with _at_most(min(_SECONDS_A_STEP, _SHARE_A_STEP * hook.seconds_left())), recovering(brain):
            yield
    except (Exception, OverdueError) as error:
        sessions.log_error(str(brain.root), hook.name, error)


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
