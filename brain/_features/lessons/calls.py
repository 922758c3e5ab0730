"""A call in the activity, and its diagnosis: whether it was a mistake, and which step and word to blame."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any

import msgspec

from brain._features.lessons.error_patterns import INTERRUPTED, TEST_REPORT, TRANSIENT, ZSH_PREFIXES, Output
from brain._features.lessons.kinds import KINDS
from brain._features.lessons.kinds.common import generic_cause, likeliest_step
from brain._features.lessons.kinds.environment import NEEDS, NOT_FOUND
from brain._features.lessons.kinds.usage import UNEXPLAINED, tool_cause
from brain._features.lessons.mistake import Cause, Diagnosis, Trigger
from brain._features.lessons.model import Lesson
from brain._senses.shell import programs, triggers
from brain._senses.shell.parser import Step, parse, program_name
from brain._senses.system import in_scope, system_name
from brain._store.event_index import Event

_EXCERPT = re.compile(r"[+#>]|-[^-\w]|//|\d+[:-]|\S+:\d+:(?!\s*(command )?no)")  # Of a diff, or from grep.
_COMPLAINT = re.compile(
    r"error|fatal|n't |cannot|unable|invalid|undefined|denied|must|not |\bno |crash|require|unknown|refus",
    re.IGNORECASE,
)


class Call:
    """A command or tool call, parsed and diagnosed at most once."""

    def __init__(self, event: Event) -> None:
        self.event = event
        self.session = event.session or f"{event.ts:%Y-%m-%d}"  # A job without sessions has one a day.
        self.thread = f"{self.session} {event.agent}"
        self.system = system_name(event.os)

    @cached_property
    def steps(self) -> list[Step]:
        return parse(self.event.command, self.event.cwd)

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        """What was wrong with the call, or None if it worked or its failure was feedback."""
        steps, text, ok = self.steps, self.event.output, bool(self.event.ok)
        if (
            not steps
            or not text
            or triggers.LESSON_PREFIX in text
            or (ok and all(step.decisive for step in steps))
        ):
            return None
        output = Output(text)
        if not ok and output.shows(INTERRUPTED):
            return None
        for found in _known_errors(steps, output, ok):
            if not (_comes_from_tests(found) or (ok and _is_only_printed(found))):
                return found.kind.refine(found)
        return None if ok else _unknown_error(steps, output)

    @cached_property
    def cause(self) -> Cause | None:
        if self.event.kind == "tool":
            return None if self.event.ok else tool_cause(self.event)
        found = self.diagnosis
        return (found.kind.cause or generic_cause)(found) if found else None

    @property
    def passed(self) -> bool:
        """Whether it reported success, and its output does not say otherwise."""
        return bool(self.event.ok) and self.diagnosis is None

    @cached_property
    def shell(self) -> str:
        """The shell that ran it. Transcripts do not say, but some errors could only come from zsh."""
        found = self.diagnosis
        by_zsh = found and found.kind.reveals_zsh and found.line.startswith(ZSH_PREFIXES)
        return "zsh" if by_zsh else self.event.shell

    def in_scope_of(self, lesson: Lesson) -> bool:
        return in_scope(lesson.systems, self.system) and in_scope(lesson.shells, self.shell)

    def matching(self, trigger: Trigger) -> list[Step]:
        if trigger.command and trigger.program not in self.event.command:
            return []
        return triggers.matching(_as_dict(trigger), self.steps)


def calls_among(events: Iterable[Event]) -> list[Call]:
    return [Call(event) for event in events if event.ok is not None and event.kind in ("command", "tool")]


@lru_cache(maxsize=4096)
def _as_dict(trigger: Trigger) -> dict[str, Any]:
    return dict(msgspec.to_builtins(trigger))


def _known_errors(steps: list[Step], output: Output, ok: bool) -> Iterator[Diagnosis]:
    """Each line that matches a kind's errors and fits a step. One that fits none is about something else."""
    for kind in (kind for kind in KINDS if kind.errors and (kind.when_hidden or not ok)):
        for word, patterns in kind.errors.items() if isinstance(kind.errors, dict) else [("", kind.errors)]:
            for match in output.find(patterns):
                if step := (kind.blame or likeliest_step)(steps, match.word, match.line):
                    yield Diagnosis(
                        kind, step, steps, output, match.line, match.pattern, word or match.word, ok
                    )


def _comes_from_tests(found: Diagnosis) -> bool:
    """Whether an error is part of a test report. Tests print errors of every kind."""
    if found.kind.amid_tests or found.step.program in programs.READ_ONLY_PROGRAMS:
        return False
    return (found.kind.blame is None or programs.is_checker(found.step)) and found.output.shows(TEST_REPORT)


def _is_only_printed(found: Diagnosis) -> bool:
    """Whether an error in a successful call's output is something that the call printed or found."""
    step, line = found.step, found.line
    if step.decisive or any(line in word for other in found.steps for word in other.words):
        return True
    if _EXCERPT.match(line) and not line.startswith(ZSH_PREFIXES):
        return True
    return found.kind.in_logs and (step.program in programs.READ_ONLY_PROGRAMS or "log" in step.words)


def _unknown_error(steps: list[Step], output: Output) -> Diagnosis | None:
    """The diagnosis of a failure that no kind's errors explain, unless it teaches nothing."""
    if output.shows(TEST_REPORT) or output.shows(TRANSIENT):
        return None
    for match in output.find(NOT_FOUND):
        if "rc:" not in match.line and (step := likeliest_step(steps, match.word, match.line)):
            return Diagnosis(NEEDS, step, steps, output, match.line, match.pattern, program_name(match.word))
    complaint = next((line for line in output.lines if _COMPLAINT.search(line)), "")
    step = likeliest_step(steps, "", complaint) if complaint else None
    if not step or (step.program in programs.READ_ONLY_PROGRAMS and not complaint.startswith(step.program)):
        return None
    return Diagnosis(UNEXPLAINED, step, steps, output, complaint)
