"""What a fix shows about a lesson's triggers."""

from msgspec.structs import replace

from brain._concepts.lessons.calls import Call
from brain._concepts.lessons.fixes import Fix
from brain._concepts.lessons.model import Lesson, Trigger
from brain._senses import programs
from brain._senses.shell import Step


def fires_on_fix(trigger: Trigger, later: Call, fix: Fix) -> bool:
    return bool(trigger.command) and any(step.simple is fix.step.simple for step in later.matching(trigger))


def sparing(triggers: list[Trigger], blamed: Step, later: Call, fix: Fix) -> list[Trigger]:
    """The triggers, with each that fires on the fix replaced by narrower ones."""
    spared = []
    for trigger in dict.fromkeys(triggers):
        spared += _narrowed(trigger, blamed, fix) if fires_on_fix(trigger, later, fix) else [trigger]
    return spared


def _narrowed(trigger: Trigger, blamed: Step, fix: Fix) -> list[Trigger]:
    """Ways to tell a mistake from its fix, broadest first."""
    if fix.moved and blamed.folder:
        return [replace(trigger, folder=blamed.folder)]
    flags = [flag for flag in programs.flags(blamed) if flag not in programs.flags(fix.step)]
    values = [word for word in programs.short_operands(blamed) if word not in fix.step.words]
    ways = [replace(trigger, has=(*trigger.has, flag)) for flag in flags[:1] if flag not in trigger.has]
    ways += [replace(trigger, lacks=(*trigger.lacks, *fix.added))] if fix.added else []
    return ways + [replace(trigger, has=(*trigger.has, word)) for word in values[:1]]


def taking(lesson: Lesson, fix: Fix) -> Trigger:
    """What a call that takes a fix looks like."""
    step = fix.step
    if step.runner:
        return Trigger(command=step.runner, mentions=step.program)
    if lesson.kind == "program":
        return Trigger(command=step.program)
    lacked = [flag for each in lesson.triggers for flag in each.lacks if flag in programs.flags(step)]
    if not lacked and lesson.kind in ("option", "project"):
        lacked = [
            word for word in fix.added if word in step.words[1:]
        ]  # Or any call of the command would count as heeding.
    folder = step.folder if fix.moved and step.folder else ""
    return Trigger(command=programs.head(step), has=tuple(lacked[:1]), folder=folder)
