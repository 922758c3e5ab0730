"""The records that describe a mistake: its kind, the diagnosis of one failure, its cause and its trigger."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from brain._senses.events import digest

if TYPE_CHECKING:
    from brain._features.lessons.error_patterns import Output
    from brain._senses.shell.parser import Step

SETS_UP_THE_SHELL = {"source", ".", "export", "eval", "nvm", "conda"}
_PROBED = {
    "program": ", while it is not on PATH",
    "executable": ", while it is not executable",
    "path": ", if it is not there",
    "glob": ", if it matches nothing",
}


class Trigger(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The part of a command that is to blame. One step must meet every condition."""

    command: str = ""  # The program and its subcommands.
    has: tuple[str, ...] = ()  # Words among its arguments; `*` stands for any text in one part of a path.
    lacks: tuple[str, ...] = ()
    unless_after: str = ""  # A program and subcommands that cure it when they come earlier in the line.
    mentions: str = ""  # A word in its inline script.
    shape: str = ""  # A name in `pitfalls.SHAPES`.
    folder: str = ""
    path: str = ""  # The first part of a relative path.
    probe: Literal["", "program", "executable", "path", "glob"] = ""
    borrowed: bool = False  # It came with a merged lesson, so it is not what a person chose for this one.
    trusted: bool = True  # Whether history says to warn when no probe answers.

    def __str__(self) -> str:
        shape = "" if self.shape == "implied-project" else self.shape  # Its folder says as much.
        parts = {
            "": " ".join([self.command, *self.has]).strip(),
            "without ": " ".join(self.lacks),
            "mentioning ": self.mentions,
            "with " if self.command else "any ": shape.replace("-", " "),
            "a path under ": self.path,
            "in ": self.folder,
            "unless after ": self.unless_after,
        }
        return " ".join(f"{label}{value}" for label, value in parts.items() if value)

    @property
    def program(self) -> str:
        return self.command.partition(" ")[0]

    @property
    def described(self) -> str:
        return f"{self}{_PROBED.get(self.probe, '')}"


class Diagnosis(Struct, frozen=True):
    """What was wrong with one call."""

    kind: "Kind"
    step: "Step"  # The one to blame.
    steps: "list[Step]"  # All of the call's.
    output: "Output"
    line: str  # The line of the output that shows it.
    pattern: str = ""  # The error pattern that the line matched.
    word: str = ""  # What the line complains of.
    hidden: bool = False  # The call reported success.


class Cause(Struct, frozen=True):
    """What failures have in common when they belong to one lesson."""

    kind: "Kind"
    subject: str  # With the kind, what makes it this cause and no other.
    summary: str
    candidates: list[Trigger] = []  # Possible triggers, broadest first.
    sure: bool = True  # If not, it has to recur before it is a lesson.
    heeded_by: Trigger | None = None
    symptom: str = ""
    unless: Trigger | None = None  # If such a call has worked lately, this is not the cause.

    @property
    def id(self) -> str:
        return lesson_id(self.kind.name, self.subject)


class Kind(Struct, frozen=True, eq=False):
    """A kind of mistake. With a name and errors alone, it becomes a lesson that quotes a recurring error."""

    name: str  # Hashed into lesson ids, so it can never change.

    # How it is recognised. `errors` are error patterns, which may be grouped by the word to complain of.
    errors: str | dict[str, str] = ""
    blame: "Callable[[list[Step], str, str], Step | None] | None" = None  # By default the step is a guess.
    refine: Callable[[Diagnosis], Diagnosis] = lambda found: found
    when_hidden: bool = False  # It counts even if the call reported success, as behind a pipe.
    amid_tests: bool = False  # It counts even if the output holds a test report.
    in_logs: bool = False  # Its errors are often only printed, from a log or a file.
    reveals_zsh: bool = False
    is_feedback: Callable[[Diagnosis], bool] = lambda found: False  # Then only a fix shows a mistake.

    # How it is keyed and worded, and where it holds.
    cause: Callable[[Diagnosis], Cause] | None = None
    scope: Literal["project", "shell", "machine"] = "machine"
    # It holds in any project on this machine. A function is given the lesson's triggers and fix.
    about_machine: bool | Callable[[tuple[Trigger, ...], str], bool] = False
    names_cause: bool = True  # Its error says what was wrong, so it is worth briefing even without a fix.
    needs_sessions: bool = False  # Retrying is ordinary work, so only another session is a recurrence.
    says_remedy: bool = False  # The summary says what to do, so a learned fix is not shown.
    lists_others: Literal["", "any", "same program"] = ""  # Which later triggers the lesson's line names.

    # How it is triggered and retired.
    by_correction: bool = False  # An edit that worked shows the cause, and gives the triggers.
    always_fails: bool = False  # It claims that no such call works, so one success refutes it.
    any_error: bool = False  # Its errors vary, so it takes every unexplained failure that meets its trigger.
    probe_trigger: Trigger | None = None  # Every such lesson has it. It fires only when its probe says so.
    exact: bool = False  # The error names the word at fault, so a success behind a pipe proves nothing.
    often_cured: bool = False  # The next call may supply what was lacking, so one failure predicts nothing.
    retires_by: Literal["successes", "sessions", "never"] = "successes"  # Sessions, if earlier steps matter.

    # How it is fixed. Each function is given the diagnosis and a step of a later call.
    is_moved: "Callable[[Diagnosis, Step, list[Step]], bool] | None" = None  # The same, from another folder.
    cause_if_moved: Callable[[Diagnosis], Cause] | None = None
    only_fixes: "Callable[[Diagnosis, Step], bool] | None" = None  # Replaces the usual test of what may be.
    repeats: "Callable[[Diagnosis, Step], bool] | None" = None  # The step makes the mistake again.
    score_fix: "Callable[[Diagnosis, Step, float], float] | None" = None  # Also given the share kept.
    blames: Literal["", "option", "verb"] = ""  # What the word complained of is.
    any_tool_fixes: bool = False  # Another tool with the same purpose may stand in.
    correctable: bool = False  # Its error says too little, so a small edit that works names the cause.
    setting_confirms: bool = False  # Only a new setting or folder shows that the code was not at fault.
    heeded_by: Literal["command", "program", "addition"] = "command"  # What a call must share with the fix.


def lesson_id(kind: str, subject: str) -> str:
    """A readable id that is the same on every machine that meets the cause."""
    words = re.findall(r"[a-z0-9]{1,16}", subject.lower())[: 4 if kind == "written" else 3]
    return "-".join([*words, *([kind] if kind != "written" or not words else []), digest(kind, subject)[:4]])
