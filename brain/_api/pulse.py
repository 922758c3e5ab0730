"""`brain.pulse`."""

from typing import get_args

from brain._api.namespace import Namespace
from brain._app import tick
from brain._senses.errors import InputError
from brain._work import pulse
from brain._work.model import Mode
from brain._work.pulse import Reading


class Pulse(Namespace):
    def check(self, mode: Mode | None = None) -> Reading:
        """Take in new activity, and say whether to wake. Of all callers, one gets each wake-up."""
        tick.quick_tick(self._brain)
        return pulse.fire(self._brain, _known(mode))

    def peek(self, mode: Mode | None = None) -> Reading:
        """Look at the activity as it stands, without firing."""
        return pulse.peek(self._brain, _known(mode))


def _known(mode: Mode | None) -> Mode | None:
    if mode not in (None, *get_args(Mode)):
        raise InputError(f"{mode!r} is not a mode. Use {', '.join(get_args(Mode))}.")
    return mode
