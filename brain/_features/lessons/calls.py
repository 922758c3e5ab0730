"""A call in the activity, and its diagnosis: whether it was a mistake, and which step and word to blame."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import msgspec

from brain._features.lessons.error_patterns import (
    HIDDEN_FAILURE,
    IN_BACKGROUND,
    INTERRUPTED,
    TEST_REPORT,
    TRANSIENT,
    ZSH_PREFIXES,
    Output,
    signature,
)
from brain._features.lessons.kinds import KINDS
from brain._features.lessons.kinds.common import generic_cause, likeliest_step
from brain._features.lessons.kinds.environment import NEEDS, NOT_FOUND, PROGRAM_NAME
from brain._features.lessons.kinds.host import tool_cause
from brain._features.lessons.kinds.usage import UNEXPLAINED
from brain._features.lessons.mistake import Cause, Diagnosis, Trigger
from brain._senses.events import digest
from brain._senses.shell import programs, triggers
from brain._senses.shell.parser import Step, parse, place, program_name
from brain._senses.system import in_scope, system_name
from brain._store.event import Event

if TYPE_CHECKING:
    from brain._features.lessons.model import Lesson

_TEMPORARY = re.compile(r"(/private)?/(tmp|var/tmp|var/folders|dev/shm)/|.*/AppData/Local/Temp/")
_LOG = re.compile(r"(--)?logs?(-failed)?|journalctl")
_EXCERPT = re.compile(r"[+#>]|-[^-\w]|//|\d+[:-]|\S+:\d+:(?!\s*(command )?no)")  # Of a diff, or from grep.


class Call:
    """A command or tool call, parsed and diagnosed at most once."""

    def __init__(self, event: Event) -> None:
        self.event = event
        self.session = event.session_or_day
        self.thread = f"{self.session} {event.agent}"
        self.system = system_name(event.os)

    @cached_property
    def steps(self) -> list[Step]:
        return parse(self.event.command, self.event.cwd)

    @cached_property
    def output(self) -> Output:
        return Output(self.event.output)

    @cached_property
    def was_called_off(self) -> bool:
        """Whether a person, the host or the brain itself stopped it. Its output may hold a person's words."""
        stopped = not self.event.ok and self.output.shows(INTERRUPTED)
        return stopped or triggers.LESSON_PREFIX in self.event.output

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        """What was wrong with the call, or None if it worked or its failure was feedback."""
        steps, text, ok = self.steps, self.event.output, bool(self.event.ok)
        if not steps or not text or (ok and all(step.decisive for step in steps)) or self.was_called_off:
            return None
        output = self.output
        for found in _known_errors(steps, output, ok):
            if not (_comes_from_tests(found) or (ok and _is_only_printed(found))):
                return found.kind.refine(found)
        return None if ok else _unknown_error(steps, output)

    @cached_property
    def cause(self) -> Cause | None:
        if self.event.kind == "tool":
            cause = None if self.event.ok or self.was_called_off else tool_cause(self.event)
        else:
            cause = (found.kind.cause or generic_cause)(found) if (found := self.diagnosis) else None
        return None if cause and ' ""' in cause.summary else cause  # Nothing of its error could be quoted.

    @property
    def passed(self) -> bool:
        """Whether it reported success, and its output does not say otherwise."""
        return bool(self.event.ok) and self.diagnosis is None

    @cached_property
    def is_doubtful(self) -> bool:
        """Whether it reported success, but was left running or printed an error behind a pipe."""
        hidden = not all(step.decisive or programs.only_looks(step) for step in self.steps)
        return bool(self.event.ok) and (
            self.output.shows(IN_BACKGROUND) or (hidden and self.output.shows(HIDDEN_FAILURE))
        )

    @cached_property
    def complains(self) -> bool:
        """Whether it passed with its status hidden and a line like an error. What follows has to tell."""
        workers = programs.main_steps(self.steps) if self.passed else []
        hidden = [step for step in workers if not (step.decisive or _prints_text(step))]
        # What a look-up shows may hold errors. When it fails itself, it says little else.
        telling = not all(map(programs.only_looks, hidden)) or (hidden and len(self.output.lines) <= 2)
        return bool(telling and self.output.complaint)

    @property
    def only_complains(self) -> bool:
        """Whether nothing but its complaint says that it may have failed."""
        return self.complains and not self.is_doubtful

    def repeats_error_of(self, other: "Call") -> bool:
        return self.complains and self.failed_like(other)

    def failed_like(self, other: "Call") -> bool:
        """Whether two calls had the same error, whatever they were aimed at."""
        operands = [word for step in (*self.steps, *other.steps) for word in programs.operands(step)]
        names = [word.rpartition("/")[2] for word in operands]  # An error may echo only that part.
        return self.output.agrees_with(other.output, [*operands, *names])

    def is_about_scratch(self, project: str | None) -> bool:
        """Whether its failure is about a temporary file or folder. The project's own is never that."""
        found = self.diagnosis
        if self.cause and self.cause.kind.about_machine:
            return False
        paths = [self.event.text.partition(" ")[2]]
        if step := found.step if found else next(iter(programs.main_steps(self.steps)), None):
            script = step.words[1:2] if step.program in programs.INTERPRETERS else []
            paths = [step.folder or "", step.words[0], *script, found.word if found else ""]
        places = (f"{place(path)}/" for path in paths if path)
        return any(_TEMPORARY.match(each) and not each.startswith(f"{project}/") for each in places)

    @cached_property
    def symptom(self) -> str:
        """A digest of its error that is the same whatever the call was aimed at."""
        operands = [word for step in self.steps for word in programs.operands(step)]
        line = self.diagnosis.line if self.diagnosis else self.output.complaint
        return digest(signature(line, operands))[:8]

    @cached_property
    def shell(self) -> str:
        """The shell that ran it. Transcripts do not say, but some errors could only come from zsh."""
        found = self.diagnosis
        by_zsh = found and found.kind.reveals_zsh and found.line.startswith(ZSH_PREFIXES)
        return "zsh" if by_zsh else self.event.shell

    def in_scope_of(self, lesson: "Lesson") -> bool:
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
    return (found.kind.in_logs or found.kind.blame is None) and _prints_text(step)


def _prints_text(step: Step) -> bool:
    """Whether a step shows a file or a log, in which any error may stand."""
    return step.program in programs.READ_ONLY_PROGRAMS or any(map(_LOG.fullmatch, step.words))


def _unknown_error(steps: list[Step], output: Output) -> Diagnosis | None:
    """The diagnosis of a failure that no kind's errors explain, unless it teaches nothing."""
    if output.shows(TEST_REPORT) or output.shows(TRANSIENT):
        return None
    for match in output.find(NOT_FOUND):
        given = any(match.word in (*step.words, *step.simple.document.split()) for step in steps)
        if given or not PROGRAM_NAME.fullmatch(program_name(match.word)):
            return None  # It is an argument or a word of prose.
        if step := likeliest_step(steps, match.word, match.line):
            return Diagnosis(NEEDS, step, steps, output, match.line, match.pattern, program_name(match.word))
    complaint = output.complaint
    step = likeliest_step(steps, "", complaint) if complaint else None
    if not step or (step.program in programs.READ_ONLY_PROGRAMS and not complaint.startswith(step.program)):
        return None
    return Diagnosis(UNEXPLAINED, step, steps, output, complaint)
