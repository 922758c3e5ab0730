"""What a fix shows about a lesson's triggers."""

from msgspec.structs import replace

from brain._concepts.lessons.calls import Call
from brain._concepts.lessons.fixes import Fix
from brain._concepts.lessons.model import Lesson, Trigger
from brain._senses import programs
from brain._senses.shell import Step


def narrowed(trigger: Trigger, blamed: Step, later: Call, fix: Fix) -> Trigger:
    """A trigger must not fire on its own fix."""
    fires = any(step.simple is fix.step.simple for step in later.matching(trigger))
    if not fires or not trigger.command or trigger.lacks:
        return trigger
    if fix.moved and blamed.folder:
        return replace(trigger, folder=blamed.folder)
    added = _added(blamed, fix.step)
    return replace(trigger, lacks=added) if added else replace(trigger, trusted=False)


def taking(lesson: Lesson, fix: Fix) -> Trigger:
    """What a call that takes a fix looks like."""
    step = fix.step
    if step.runner:
        return Trigger(command=step.runner, mentions=step.program)
    if lesson.kind == "program":
        return Trigger(command=step.program)
    lacked = [flag for each in lesson.triggers for flag in each.lacks if flag in programs.flags(step)]
    if not lacked and lesson.kind in ("option", "project"):
        lacked = list(fix.options)  # Or any call of the command would count as heeding.
    folder = step.folder if fix.moved and step.folder else ""
    return Trigger(command=programs.head(step), has=tuple(lacked[:1]), folder=folder)


def _added(blamed: Step, step: Step) -> tuple[str, ...]:
    """What a fix put in front of a step, such as `uv` or `PYTHONPATH=`, or else the options it added."""
    first = step.simple.words[0]
    if first != blamed.simple.words[0]:
        return ("".join(first.partition("=")[:2]),)
    options = [word.partition("=")[0] for word in step.words if word.startswith("-")]
    return tuple(each for each in options if each not in (*programs.flags(blamed), *blamed.words))[:3]
