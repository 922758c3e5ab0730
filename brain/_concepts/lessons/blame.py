"""Finds the step of a command line that an error is about. One that fits none is about something else."""

import re
from collections.abc import Callable

from brain._senses import programs
from brain._senses.shapes import SHAPES, reserved_variable
from brain._senses.shell import Step, is_absolute
from brain._senses.triggers import parts


def blamed(kind: str, steps: list[Step], word: str, line: str) -> Step | None:
    return BY_KIND.get(kind, speaker)(steps, word, line)


def speaker(steps: list[Step], _word: str, line: str) -> Step | None:
    """The step most likely to have printed a line: the one that signs it, or whose words it repeats."""
    named = {*re.findall(r"[\w+-]+", line.lower()), *(word.strip("'\":,") for word in line.split())}

    def claim(step: Step) -> float:
        signed = re.search(rf"(^|/|: ){re.escape(step.program)}[: ]", line) is not None
        repeated = len(named.intersection([step.program, *step.words[1:]]))
        return 3 * signed + (step in workers) * (1 + repeated + repeated / len(step.words))

    workers = programs.workers(steps)
    return max(reversed(steps), key=claim, default=None)


def _running(steps: list[Step], word: str, _line: str) -> Step | None:
    names = ("python", "python3") if word == "Python" else (word,)  # As the stub on Windows calls both.
    return next((step for step in steps if step.words[0] in names), None)


def _given(steps: list[Step], word: str, line: str) -> Step | None:
    given = [step for step in steps if any(word == each or word in parts(each) for each in step.words[1:])]
    return speaker(given, word, line)


def _given_verb(steps: list[Step], word: str, line: str) -> Step | None:
    candidates = [step for step in steps if step.program not in programs.LOOKERS]
    if not word:
        return speaker(candidates, word, line)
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
    return _running(steps, word, line) or speaker(steps, word, line)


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
    return inline[-1] if inline else speaker(steps, word, line)


def _unescaped(steps: list[Step], word: str, _line: str) -> Step | None:
    """The step with a Windows path whose backslashes the shell took for escapes."""
    mangled = (
        step for step in steps for each in step.words if "\\" in each and each.replace("\\", "") == word
    )
    return next(mangled, None)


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


BY_KIND: dict[str, Callable[[list[Step], str, str], Step | None]] = {
    "refused": _anywhere,
    "glob": _shaped("glob"),
    "equals": _shaped("equals-word"),
    "reserved": lambda steps, *said: next(filter(reserved_variable, steps), None) or _anywhere(steps, *said),
    "dialect": _anywhere,
    "backslash": _unescaped,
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
    "schema": lambda steps, word, _: next(
        (step for step in steps if word in step.simple.text + step.simple.document), None
    ),
    "path": _naming_path,
}
