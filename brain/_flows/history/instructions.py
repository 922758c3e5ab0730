"""Finding the instructions that a pull added or changed, so that `sync` can name each one."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from brain._concepts.lessons.model import LESSONS
from brain._store.mind import Mind
from brain._store.offer import Section

_NOTE = "pulled"
_STANDING = ("instinct", "habit")  # Named also while they are briefed as observations.


class Instruction(Struct, frozen=True):
    """Something that the agent is told to do, or is stopped from doing."""

    kind: str  # identity, guideline, instinct, habit or stop
    id: str
    text: str

    def __str__(self) -> str:
        return f"New or changed instruction ({self.kind}): {' '.join(self.text.split())}"


class _Pulled(Struct):
    """Kept on disk, so that what a killed sync brought in is named by the next."""

    before: list[Instruction] | None = None  # Set while a merge is under way.
    arrived: list[Instruction] = []


@contextmanager
def watching(mind: Mind) -> Iterator[None]:
    """Note the instructions that the block adds or changes. The caller holds the lock."""
    mind.local.write(_NOTE, _Pulled(_in_force(mind), _arrived(mind)))
    yield
    mind.local.write(_NOTE, _Pulled(arrived=_arrived(mind)))


def take_arrived(mind: Mind) -> list[Instruction]:
    """The instructions that pulls have brought since the last call."""
    with mind.store.locked():
        arrived = _arrived(mind)
        mind.local.write(_NOTE, _Pulled())
    return arrived


def _arrived(mind: Mind) -> list[Instruction]:
    note = mind.local.read(_NOTE, _Pulled)
    if note.before is None:
        return note.arrived
    known = {*note.before, *note.arrived}
    return note.arrived + [each for each in _in_force(mind) if each not in known]


def _in_force(mind: Mind) -> list[Instruction]:
    lines = (line for offer in mind.offers() for line in offer.brief(mind))
    told = [
        Instruction(line.kind, line.id, line.text)
        for line in lines
        if line.section == Section.INSTRUCTIONS or line.kind in _STANDING
    ]
    stops = [
        Instruction("stop", lesson.id, f"{lesson.text} Stops: {'; '.join(map(str, lesson.triggers))}")
        for lesson in mind.store.items(LESSONS)
        if lesson.stop
    ]
    return told + stops
