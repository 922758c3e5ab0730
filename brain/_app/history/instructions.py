"""Finding the instructions that a pull added or changed, so that `sync` can name each one."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._core.plugin import Section
from brain._features.lessons.model import LESSONS

_NOTE = "pulled"
_STANDING = ("instinct", "habit", "skill")  # Named also while they are briefed as observations.


class Instruction(Struct, frozen=True):
    """Something that the agent is told to do, or is stopped from doing."""

    kind: str  # identity, guideline, instinct, habit, adjustment, skill or stop
    id: str
    text: str

    def __str__(self) -> str:
        return f"New or changed instruction ({self.kind}): {' '.join(self.text.split())}"


class _Pulled(Struct):
    """Kept on disk, so that what a killed sync brought in is named by the next."""

    before: list[Instruction] | None = None  # Set while a merge is under way.
    arrived: list[Instruction] = []


@contextmanager
def noting_arrivals(brain: OpenBrain) -> Iterator[None]:
    """Note the instructions that the block adds or changes. The caller holds the lock."""
    brain.local.write(_NOTE, _Pulled(_in_force(brain), _arrived(brain)))
    yield
    brain.local.write(_NOTE, _Pulled(arrived=_arrived(brain)))


def take_arrived(brain: OpenBrain) -> list[Instruction]:
    """The instructions that pulls have brought since the last call."""
    with brain.store.locked():
        arrived = _arrived(brain)
        brain.local.write(_NOTE, _Pulled())
    return arrived


def _arrived(brain: OpenBrain) -> list[Instruction]:
    note = brain.local.read(_NOTE, _Pulled)
    if note.before is None:
        return note.arrived
    known = {*note.before, *note.arrived}
    return note.arrived + [each for each in _in_force(brain) if each not in known]


def _in_force(brain: OpenBrain) -> list[Instruction]:
    lines = (line for plugin in brain.plugins() for line in plugin.brief(brain))
    told = [
        Instruction(line.kind, line.id, line.text)
        for line in lines
        if line.section == Section.INSTRUCTIONS or line.kind in _STANDING
    ]
    stops = [
        Instruction("stop", lesson.id, f"{lesson.text} Stops: {'; '.join(map(str, lesson.triggers))}")
        for lesson in brain.store.items(LESSONS)
        if lesson.stop
    ]
    return told + stops
