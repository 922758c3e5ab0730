"""`brain.pulse`."""

from typing import get_args

from brain._api.namespace import Namespace
from brain._concepts.pulse import Mode
from brain._flows.work import waking
from brain._flows.work.waking import Reading
from brain._senses.errors import InputError


class Pulse(Namespace):
    def check(self, mode: Mode | None = None) -> Reading:
        """Take in new activity, and say whether to wake. Of all callers, one gets each wake-up."""
        waking.sense(self._mind)
        return waking.fire(self._mind, _known(mode))

    def peek(self, mode: Mode | None = None) -> Reading:
        """Look at the activity as it stands, without firing."""
        return waking.peek(self._mind, _known(mode))


def _known(mode: Mode | None) -> Mode | None:
    if mode not in (None, *get_args(Mode)):
        raise InputError(f"{mode!r} is not a mode. Use {', '.join(get_args(Mode))}.")
    return mode
