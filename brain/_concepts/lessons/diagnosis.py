"""Tells a mistake from feedback, and finds the step and the word that are to blame."""

from __future__ import annotations

import re
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from brain._concepts.lessons import signs
from brain._concepts.lessons.reading import Output
from brain._senses import programs
from brain._senses.shapes import SHAPES, reserved_variable
from brain._senses.shell import Step, is_absolute, program_name
from brain._senses.triggers import VOICE

# The shell or the host says these before any program runs, so they hold whatever else the output shows.
_BEFORE_RUNNING = {"refused", "glob", "equals", "reserved", "dialect"}
# Only these are trusted in the output of a call that reported success: they name a word of the command.
_WHEN_HIDDEN = {
    *("glob", "equals", "reserved", "program", "option", "subcommand", "script"),
    *("project", "module", "in-place", "shim", "path"),
}
_COMPLAINT = re.compile(r"error|fatal|cannot|can't|could not|unable|invalid|undefined|denied|must|not ", re.I)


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
            step = _BLAME.get(kind, _speaker)(steps, seen.word, seen.line)
            if (
                step
                and not (ok and _only_quoted(kind, step, steps, seen.line))
                and _counts(kind, step, output)
            ):
                return _deeper(
                    Diagnosis(kind, step, seen.sign, missing or seen.word, seen.line, output, ok), steps
                )
    return None if ok else _unexplained(steps, output)


def _deeper(found: Diagnosis, steps: list[Step]) -> Diagnosis:
    """In zsh, assigning to `path` empties PATH, and every later program seems to be missing."""
    if found.kind == "program" and found.line.startswith(("zsh:", "(eval):")):
        for step in steps:
            if reserved_variable(step) == "path":
                return replace(found, kind="reserved", step=step, word="path")
    return found


def _counts(kind: str, step: Step, output: Output) -> bool:
    """Tests print errors of every kind, so what a step that ran tests says is about the code."""
    if kind in _BEFORE_RUNNING or kind == "module" or step.program in programs.LOOKERS:
        return True
    return not ((programs.checks(step) or kind not in _BLAME) and output.shows(signs.REPORT))


def _only_quoted(kind: str, step: Step, steps: list[Step], line: str) -> bool:
    """Whether a complaint in a successful call's output is something that the call printed or found."""
    if step.decisive or re.match(r"[+#>]|-[^-\w]|//|\d+[:-]|\S+:\d+:(?!\s*(command )?no)", line):
        return step.decisive or not line.startswith(("(eval):", "zsh:"))
    if any(line in word for other in steps for word in other.words):
        return True
    return kind in ("project", "module") and (step.program in programs.LOOKERS or "log" in step.words)


def _unexplained(steps: list[Step], output: Output) -> Diagnosis | None:
    if output.shows(signs.REPORT) or output.shows(signs.STATE):
        return None
    for seen in output.find(signs.MISUSE["program"]):
        if "rc:" not in seen.line and (step := _speaker(steps, seen.word, seen.line)):
            return Diagnosis("needs", step, seen.sign, program_name(seen.word), seen.line, output)
    complaint = next((line for line in output.lines if _COMPLAINT.search(line)), None)
    step = _speaker(steps, "", complaint) if complaint else None
    if (
        not complaint
        or not step
        or (step.program in programs.LOOKERS and not complaint.startswith(step.program))
    ):
        return None
    return Diagnosis("unexplained", step, "", "", complaint, output)


def _speaker(steps: list[Step], _word: str, line: str) -> Step | None:
    """The step most likely to have printed a line: the one that signs it, or whose words it repeats."""
    named = {*re.findall(r"[\w+-]+", line.lower()), *(word.strip("'\":,") for word in line.split())}

    def claim(step: Step) -> float:
        signed = re.search(rf"(^|/|usage: ){re.escape(step.program)}[: ]", line) is not None
        repeated = len(named.intersection([step.program, *step.words[1:]]))
        return 3 * signed + (step in workers) * (1 + repeated + repeated / len(step.words))

    workers = programs.workers(steps)
    return max(reversed(steps), key=claim, default=None)


def _running(steps: list[Step], word: str, _line: str) -> Step | None:
    return next((step for step in steps if step.words[0] == word), None)


def _given(steps: list[Step], word: str, line: str) -> Step | None:
    given = [
        step for step in steps if word in step.words[1:] or any(word in w.split(",") for w in step.words)
    ]
    return _speaker(given, word, line)


def _given_verb(steps: list[Step], word: str, line: str) -> Step | None:
    candidates = [step for step in steps if step.program not in programs.LOOKERS]
    if not word:
        return _speaker(candidates, word, line)
    return None if word.startswith("-") else _given(candidates, word, line)


def _given_option(steps: list[Step], word: str, line: str) -> Step | None:
    given = [step for step in steps if option_named(step, word)]
    named = [step for step in given if re.search(rf"(^|/){re.escape(step.program)}(\.exe)?:", line)]
    return next(
        iter(named or [step for step in given if step.program not in programs.LOOKERS] or given), None
    )


def option_named(step: Step, word: str) -> str | None:
    """The option of a step that an error calls `word`. Parsers drop dashes and split bundles like `-la`."""
    name, flags = _letters(word.partition("=")[0]), programs.flags(step)
    for flag in flags:
        if name == _letters(flag) or (len(name) > 1 and name.lower() == _letters(flag).lower()):
            return flag
    for flag in (flag for flag in flags if len(name) == 1 and flag[1] != "-"):
        if flag[1] == name and flag[1:].isalpha() and len(flag) > 4:
            return flag  # A long option with one dash, as `find` has.
        if name in (flag[1:] if flag[1:].isalpha() else flag[1]):
            return f"-{name}"
    # A parser that knows no long options complains of their second dash.
    return next((flag for flag in flags if flag.startswith("--")), None) if word == "-" else None


def _letters(option: str) -> str:
    return option.replace("-", "")


def _shaped(shape: str) -> Callable[[list[Step], str, str], Step | None]:
    def blame(steps: list[Step], word: str, line: str) -> Step | None:
        shaped = [step for step in steps if SHAPES[shape](step)]
        return _given(shaped, word, line) or next(iter(shaped), None)

    return blame


def _anywhere(steps: list[Step], word: str, line: str) -> Step | None:
    return _running(steps, word, line) or _speaker(steps, word, line)


def _untranslated(steps: list[Step], word: str, line: str) -> Step | None:
    on_windows = [step for step in steps if (step.folder or "")[1:2] == ":"]
    return _shaped("posix-path-in-script")(on_windows, word, line)


def _importing(steps: list[Step], word: str, line: str) -> Step | None:
    if word.startswith(".") or is_absolute(word):
        return None
    name = word.partition(".")[0]
    inline = [
        step
        for step in steps
        if step.program in programs.INTERPRETERS and name in step.simple.text + step.simple.document
    ]
    return inline[-1] if inline else _speaker(steps, word, line)


def _naming_path(steps: list[Step], word: str, _line: str) -> Step | None:
    return next((step for step in steps if path_named(step, word)), None)


def path_named(step: Step, word: str) -> str | None:
    """The word of a step that an error calls `word`, which may be the same path made absolute."""
    path = word.replace("\\\\", "/").replace("\\", "/").rstrip("/")
    for given in step.words["/" not in step.words[0] :] + step.simple.files:
        tail = given.replace("\\", "/").partition("::")[0].removeprefix("./").removesuffix("/...").rstrip("/")
        if tail.strip("./") and (path == tail or path.endswith(f"/{tail}")):
            return given
    return None


_BLAME: dict[str, Callable[[list[Step], str, str], Step | None]] = {
    "refused": _anywhere,
    "glob": _shaped("glob"),
    "equals": _shaped("equals-word"),
    "reserved": _anywhere,
    "dialect": _anywhere,
    "program": _running,
    "option": _given_option,
    "subcommand": _given_verb,
    "script": _given_verb,
    "executable": _running,
    "ignored": lambda steps, *_: next((step for step in steps if programs.head(step) == "git add"), None),
    "translation": _untranslated,
    "in-place": lambda steps, *_: next(
        (step for step in steps if step.program == "sed" and "-i" in step.words), None
    ),
    "module": _importing,
    "continuation": _shaped("continued-line"),
    "shim": _shaped("multiline-argument"),
    "path": _naming_path,
}
