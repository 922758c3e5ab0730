"""Which of a lesson's triggers a call meets, and how they narrow to spare its fix. Nothing is written."""

from msgspec.structs import replace

from brain._features.lessons.calls import Call
from brain._features.lessons.error_patterns import TEST_REPORT
from brain._features.lessons.fixes import PYTHON_ENVIRONMENT, Fix
from brain._features.lessons.kinds import KINDS
from brain._features.lessons.kinds.usage import ARGUMENTS, UNEXPLAINED, USAGE
from brain._features.lessons.mistake import Trigger
from brain._features.lessons.model import Lesson
from brain._senses.shell import programs
from brain._senses.shell.parser import Step

_UNTRACKED = {Trigger(), *(kind.probe_trigger for kind in KINDS)}  # They match too much to have a record.


def narrowed(triggers: list[Trigger], blamed: Step, later: Call, fix: Fix) -> list[Trigger]:
    """The triggers, with each that fires on the fix replaced by narrower ones, broadest first."""
    flags = [flag for flag in programs.flags(blamed) if flag not in programs.flags(fix.step)]
    values = [word for word in programs.short_operands(blamed) if word not in fix.step.words]
    result = []
    for each in dict.fromkeys(triggers):
        if not fires_on_fix(each, later, fix):
            result.append(each)
        elif fix.setting == PYTHON_ENVIRONMENT and not each.shape:
            result.append(replace(each, shape="no-environment"))
        elif fix.moved and blamed.folder:
            result.append(replace(each, folder=blamed.folder))
        else:
            result += [replace(each, has=(*each.has, flag)) for flag in flags[:1] if flag not in each.has]
            result += [replace(each, lacks=(*each.lacks, *fix.added))] if fix.added else []
            result += [replace(each, has=(*each.has, word)) for word in values[:1]]
    return result


def fires_on_fix(trigger: Trigger, later: Call, fix: Fix) -> bool:
    """Whether a trigger would warn of the very step that worked."""
    return bool(trigger.command) and any(step.simple is fix.step.simple for step in later.matching(trigger))


def heeding_trigger(lesson: Lesson, fix: Fix) -> Trigger:
    """What a call that takes a fix looks like."""
    step = fix.step
    if step.runner and (step.runner.split()[0] in fix.added or not lesson.rules.by_correction):
        return Trigger(command=step.runner, mentions=step.program)
    if lesson.rules.heeded_by == "program":
        return Trigger(command=step.program)
    lacked = [flag for each in lesson.triggers for flag in each.lacks if flag in programs.flags(step)]
    if not lacked and lesson.rules.heeded_by == "addition":
        lacked = [word for word in fix.added if word in step.words[1:]]
    folder = step.folder if fix.moved and step.folder else ""
    return Trigger(command=programs.head(step), has=tuple(lacked[:1]), folder=folder)


def explains(lesson: Lesson, call: Call) -> bool:
    """Whether a lesson accounts for a failure that is silent or unclear about its cause."""
    found, failed = call.diagnosis, not call.event.ok
    if (
        failed and lesson.symptom and f"{lesson.symptom}/" in call.event.output
    ):  # A folder that is in the way.
        return True
    met = [(each, step) for each in lesson.triggers if each.trusted for step in call.matching(each)]
    if lesson.symptom == call.symptom and not call.was_called_off:
        return bool(met or triggers_met(lesson, call)) or lesson.summary.startswith(f"{call.event.tool} ")
    if lesson.rules.any_error and failed and not call.was_called_off:
        return bool(met) and not call.output.shows(TEST_REPORT) and not (found and not found.kind.correctable)
    if lesson.pinned or not call.event.output.strip():
        return failed and any(step.decisive and not each.borrowed for each, step in met)
    if found is None or found.kind is UNEXPLAINED or found.kind not in (lesson.rules, USAGE, ARGUMENTS):
        return False
    return any(step is found.step for _, step in met)


def tracked(lesson: Lesson) -> list[Trigger]:
    """The lesson's triggers that have a record of trials."""
    return [each for each in lesson.triggers if each not in _UNTRACKED]


def triggers_met(lesson: Lesson, call: Call) -> list[Trigger]:
    """Those of its tracked triggers that a call meets."""
    return [each for each in tracked(lesson) if call.matching(each)]
