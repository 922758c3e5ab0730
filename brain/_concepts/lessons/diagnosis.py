"""Tells a mistake from feedback, and finds the step and the word that are to blame."""

from __future__ import annotations

import re

from msgspec import Struct
from msgspec.structs import replace

from brain._concepts.lessons import blame, signs
from brain._concepts.lessons.reading import Output
from brain._senses import programs
from brain._senses.shapes import reserved_variable
from brain._senses.shell import Step, program_name
from brain._senses.triggers import VOICE

# The shell or the host says these before any program runs, so they hold whatever else the output shows.
_BEFORE_RUNNING = {"refused", "glob", "equals", "reserved", "dialect"}
# Only these are trusted in the output of a call that reported success: they name a word of the command.
_WHEN_HIDDEN = {
    *("glob", "equals", "reserved", "program", "option", "subcommand", "script", "value"),
    *("project", "module", "in-place", "shim", "path", "backslash"),
}
ZSH = ("zsh:", "(eval):")
_EXCERPT = re.compile(r"[+#>]|-[^-\w]|//|\d+[:-]|\S+:\d+:(?!\s*(command )?no)")  # Of a diff, or from grep.
_COMPLAINT = re.compile(
    r"error|fatal|n't |cannot|unable|invalid|undefined|denied|must|not |\bno |crash|require|unknown|refus",
    re.IGNORECASE,
)


class Diagnosis(Struct, frozen=True):
    kind: str  # a kind of misuse in `signs`, or "unexplained"
    step: Step
    sign: str
    word: str
    line: str
    output: Output
    hidden: bool = False  # The call reported success.


def diagnose(steps: list[Step], text: str, ok: bool) -> Diagnosis | None:
    """What was wrong with a call, or None if it worked or its failure was feedback."""
    if not steps or not text or VOICE in text or (ok and all(step.decisive for step in steps)):
        return None
    output = Output(text)
    if not ok and output.shows(signs.INTERRUPTED):
        return None
    for heading, wordings in signs.MISUSE.items():
        kind, _, missing = heading.partition(" ")
        for seen in output.find(wordings) if not ok or kind in _WHEN_HIDDEN else ():
            if step := blame.blamed(kind, steps, seen.word, seen.line):
                found = Diagnosis(kind, step, seen.sign, missing or seen.word, seen.line, output, hidden=ok)
                if not (_from_tests(found) or (ok and _only_quoted(found, steps))):
                    return _deeper(found, steps)
    return None if ok else _unexplained(steps, output)


def _deeper(found: Diagnosis, steps: list[Step]) -> Diagnosis:
    """In zsh, assigning to `path` empties PATH, and every later program seems to be missing."""
    if found.kind == "program" and found.line.startswith(ZSH):
        for step in steps:
            if reserved_variable(step) == "path":
                return replace(found, kind="reserved", step=step, word="path")
    return found


def _from_tests(found: Diagnosis) -> bool:
    """Tests print errors of every kind, so what a step that ran tests says is about the code."""
    if found.kind in _BEFORE_RUNNING or found.kind == "module" or found.step.program in programs.LOOKERS:
        return False
    guessed = found.kind not in blame.BY_KIND
    return (guessed or programs.checks(found.step)) and found.output.shows(signs.REPORT)


def _only_quoted(found: Diagnosis, steps: list[Step]) -> bool:
    """Whether a complaint in a successful call's output is something that the call printed or found."""
    step, line = found.step, found.line
    if step.decisive or any(line in word for other in steps for word in other.words):
        return True
    if _EXCERPT.match(line) and not line.startswith(ZSH):
        return True
    return found.kind in ("project", "module") and (step.program in programs.LOOKERS or "log" in step.words)


def _unexplained(steps: list[Step], output: Output) -> Diagnosis | None:
    if output.shows(signs.REPORT) or output.shows(signs.STATE):
        return None
    for seen in output.find(signs.MISUSE["program"]):
        if "rc:" not in seen.line and (step := blame.speaker(steps, seen.word, seen.line)):
            return Diagnosis("needs", step, seen.sign, program_name(seen.word), seen.line, output)
    complaint = next((line for line in output.lines if _COMPLAINT.search(line)), "")
    step = blame.speaker(steps, "", complaint) if complaint else None
    if not step or (step.program in programs.LOOKERS and not complaint.startswith(step.program)):
        return None
    return Diagnosis("unexplained", step, "", "", complaint, output)
