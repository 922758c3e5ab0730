"""The cures that a brain's lessons select, and what the user has said of each."""

from collections.abc import Iterator

from msgspec import Struct

from brain._senses import consent
from brain._senses.repair.cures import Cure, cures_for
from brain._senses.shell import triggers
from brain._senses.system import in_scope, this_system


class Selection(Struct, frozen=True):
    """The best cure for one lesson, among those that the user has not rejected."""

    lesson: str
    text: str  # The lesson's.
    cure: Cure
    is_allowed: bool


def selections(root: str, project: str, shell: str | None = None) -> Iterator[Selection]:
    for lesson in triggers.load(root):
        if in_scope(lesson["systems"], this_system()) and in_scope(lesson["shells"], shell):
            for cure in cures_for(lesson, project):
                answer = consent.answer(subject(cure), project) if cure.caution else shell == "zsh"
                if answer is not False:
                    yield Selection(lesson["id"], lesson["text"], cure, bool(answer))
                    break


def subject(cure: Cure) -> str:
    """The name under which the user's answer is recorded, and the id of its proposal."""
    return f"cure-{cure.name}"
