"""A cause: what to call it, what to say of it, and what might serve as its trigger."""

from msgspec import Struct

from brain._concepts.lessons.model import Trigger, lesson_id

# A lesson of such a kind is born with a trigger that only ever fires on a probe's word.
PROBE_ONLY = {
    "glob": Trigger(shape="glob", probe="glob", trusted=False),
    "folder": Trigger(shape="relative-path", probe="path", trusted=False),
}


class Cause(Struct, frozen=True):
    kind: str
    subject: str  # With the kind, what makes it this cause and no other.
    summary: str
    candidates: list[Trigger] = []  # Broadest first.
    sure: bool = True  # If not, it has to recur before it is a lesson.
    heeded_by: Trigger | None = None
    symptom: str = ""
    unless: Trigger | None = None  # If such a call has worked lately, this is not the cause.

    @property
    def id(self) -> str:
        return lesson_id(self.kind, self.subject)
