"""What several kinds share: finding the step to blame, and a cause and triggers that suit any error."""

import re
from typing import Literal

from brain._features.lessons.error_patterns import quoted, signature
from brain._features.lessons.mistake import Cause, Diagnosis, Trigger
from brain._senses.shell import programs
from brain._senses.shell.parser import Step
from brain._senses.shell.pitfalls import SHAPES
from brain._senses.shell.programs import head
from brain._senses.shell.triggers import parts

Bare = Literal["first", "allowed", "never"]  # Whether the command without its options may be the trigger.
LEAST_SCORE = 0.55  # Of a fix, from 0 to 1.
SAME_PURPOSE_SCORE = 0.7


def likeliest_step(steps: list[Step], _word: str, line: str) -> Step | None:
    """The step most likely to have printed a line: the one that signs it, or whose words it repeats."""
    named = {*re.findall(r"[\w+-]+", line.lower()), *(word.strip("'\":,") for word in line.split())}

    def claim(step: Step) -> float:
        signed = re.search(rf"(^|/|: ){re.escape(step.program)}[: ]", line) is not None
        repeated = len(named.intersection([step.program, *step.words[1:]]))
        return 3 * signed + (step in workers) * (1 + repeated + repeated / len(step.words))

    workers = programs.main_steps(steps)
    return max(reversed(steps), key=claim, default=None)


def step_running(steps: list[Step], word: str, _line: str) -> Step | None:
    names = ("python", "python3") if word == "Python" else (word,)  # As the stub on Windows calls both.
    return next((step for step in steps if step.words[0] in names), None)


def step_given(steps: list[Step], word: str, line: str) -> Step | None:
    given = [step for step in steps if any(word == each or word in parts(each) for each in step.words[1:])]
    return likeliest_step(given, word, line)


def any_step(steps: list[Step], word: str, line: str) -> Step | None:
    return step_running(steps, word, line) or likeliest_step(steps, word, line)


def shape_triggers(found: Diagnosis, *names: str) -> list[Trigger]:
    """A trigger for each of these shapes that the blamed step has."""
    return [Trigger(shape=name) for name in names if SHAPES[name](found.step)]


def generic_cause(found: Diagnosis, subject: str = "", sure: bool = False, bare: Bare = "allowed") -> Cause:
    """A cause that quotes the call and its error, keyed by both unless a subject is given."""
    step = found.step
    summary = f"`{programs.shown(step, 60)}` fails: {quoted(found.line, 160)}."
    subject = subject or f"{head(step)} {signature(found.line, programs.operands(step))}"
    sure = sure and not (found.hidden or programs.under_development(step))
    return Cause(found.kind, subject, summary, similar_calls(found, bare), sure)


def similar_calls(found: Diagnosis, bare: Bare = "allowed") -> list[Trigger]:
    """Triggers for calls that are like the failed one, beginning with what the error names."""
    step, command = found.step, head(found.step)
    holding = (word for word in step.words[1:] if found.word and found.word in (word, *parts(word)))
    if given := next(holding, None):
        return [Trigger(command=head(step, before=given), has=(*with_flag(step, given)[:-1], found.word))]
    flags = (*sorted(set(programs.flags(step)))[:4], *(["--"] if "--" in step.words else []))
    said = re.findall(r"[\w-]+", found.line.lower())
    named = tuple(flag for flag in flags if flag in said or flag[2:] in said)
    broadest = named or (() if bare == "first" and command not in programs.INTERPRETERS else flags)
    options = [each for each in dict.fromkeys([broadest, flags]) if each or bare != "never"]
    options += [(*flags, word) for word in programs.short_operands(step)[:1]]
    return [Trigger(command=command, has=words) for words in options]


def with_flag(step: Step, word: str) -> tuple[str, ...]:
    """A word, after the option whose value it is, if it is one."""
    before = step.words[step.words.index(word) - 1] if word in step.words[1:] else ""
    return (before, word) if before.startswith("-") and not word.startswith("-") else (word,)


def follows_cd(step: Step, steps: list[Step]) -> bool:
    return any(other.program == "cd" for other in steps[: steps.index(step)])


def rerun_elsewhere(found: Diagnosis, step: Step, steps: list[Step]) -> bool:
    """Whether a step is the blamed one, run in another folder or after a `cd` that the failure lacked."""
    gained_cd = follows_cd(step, steps) and not follows_cd(found.step, found.steps)
    return step.words == found.step.words and (step.folder != found.step.folder or gained_cd)
