"""The cures that a brain's lessons select, and what the user has said of each."""

from collections.abc import Iterator

from msgspec import Struct

from brain._senses import consent
from brain._senses.repair.cures import Cure, cures_for
from brain._senses.repair.disk import project_root
from brain._senses.shell import triggers
from brain._senses.system import this_system


class Selection(Struct, frozen=True):
    """The best cure for one lesson, among those that are allowed or else not yet decided on."""

    lesson: str
    text: str  # The lesson's.
    cure: Cure
    project: str  # The folder that an approval is for.
    is_allowed: bool


def selections(root: str, folder: str, shell: str | None = None) -> Iterator[Selection]:
    """The cures for work in a folder. Those that need no approval are zsh's, and are left out elsewhere."""
    project = project_root(folder) or folder
    for lesson in triggers.load(root):
        if triggers.holds(lesson, this_system(), shell):
            answers = {
                cure: consent.answer(subject(cure), project) if cure.caution else shell == "zsh"
                for cure in cures_for(lesson, project)
            }
            if possible := [cure for wanted in (True, None) for cure in answers if answers[cure] is wanted]:
                yield Selection(
                    lesson["id"], lesson["text"], possible[0], project, bool(answers[possible[0]])
                )


def subject(cure: Cure) -> str:
    """The name under which the user's answer is recorded, and the id of its proposal."""
    return f"cure-{cure.name}"
