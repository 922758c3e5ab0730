"""Matches a command against the lessons' triggers, which `tick` compiles into one file."""

from __future__ import annotations

import os
import re

from brain._senses import files, quick_json
from brain._senses.shell import programs
from brain._senses.shell.parser import Step, parse
from brain._senses.shell.pitfalls import SHAPES, first_part, outside_environment, relative_paths
from brain._senses.shell.probes import probe
from brain._senses.system import in_scope, this_system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Record = dict[str, Any]

COMPILED = os.path.join("local", "triggers.json")

# Marks what the brain says to an agent, so that a refusal is never learned from as a failure.
LESSON_PREFIX = "plainbrain lesson"


def load(root: str) -> list[Record]:
    """The active lessons that have a trigger: id, text, stop, systems, shells and triggers."""
    try:
        lessons: list[Record] = quick_json.loads(files.read_bytes(os.path.join(root, COMPILED)) or "[]")
    except ValueError:
        return []
    return lessons


def advise(lessons: list[Record], command: str, cwd: str | None, shell: str | None = None) -> list[Record]:
    """The lessons that a command is about to run into. Those that stop calls come first."""
    local = cwd is not None and os.path.isdir(os.path.expanduser(cwd))
    system = this_system() if local else None
    steps = parse(command, cwd) if lessons else []
    called = {None, *(step.program for step in steps)}
    found = [
        lesson
        for lesson in lessons
        if any(
            _program(trigger) in called and _fires(trigger, steps, local, lesson["stop"])
            for trigger in lesson["triggers"]
        )
        and holds(lesson, system, shell)
    ]
    return sorted(found, key=lambda lesson: not lesson["stop"])


def holds(lesson: Record, system: str | None, shell: str | None) -> bool:
    """Whether a lesson holds on this system and in this shell, as far as they are known."""
    return in_scope(lesson["systems"], system) and in_scope(lesson["shells"], shell)


def reminder(lesson: Record) -> str:
    """The line that reminds an agent of a lesson."""
    return f"{LESSON_PREFIX} {lesson['id']}: {lesson['text']}"


def refusal(lesson: Record) -> str:
    """The line that tells an agent that a lesson stopped its call."""
    return f"{reminder(lesson)} The user asked for such calls to be stopped, so this one did not run."


def matching(trigger: Record, steps: list[Step]) -> list[Step]:
    """The steps that are written the way a trigger describes. Nothing is probed."""
    program = _program(trigger)
    found = [step for step in steps if program in (None, step.program) and _describes(trigger, step)]
    if trigger.get("probe") == "program":
        return [step for step in found if outside_environment(step)]
    return found


def _fires(trigger: Record, steps: list[Step], local: bool, stops: bool) -> bool:
    for step in matching(trigger, steps)[:20]:
        if (
            step.simple.after == "||"
            and "/dev/null" in step.simple.files
            and not stops
            and "command" in trigger
        ):
            continue  # The agent expects that it may fail, and has another way ready.
        if trigger.get("lacks") and step.words[1:] in (["--version"], ["--help"]):
            continue
        verdict = None
        if local and "probe" in trigger:
            verdict = probe(trigger["probe"], step, steps[: steps.index(step)], trigger.get("path"))
        if verdict or (verdict is None and trigger.get("trusted", True)):
            return True
    return False


def _program(trigger: Record) -> str | None:
    return trigger.get("command", "").partition(" ")[0] or None


def _describes(trigger: Record, step: Step) -> bool:
    arguments = _after(step.words[1:], trigger.get("command", "").split()[1:])
    shape = SHAPES.get(trigger["shape"], lambda _: False) if "shape" in trigger else None
    return (
        arguments is not None
        and trigger.get("folder", step.folder) == step.folder
        and all(_has_either(step, arguments, wanted) for wanted in trigger.get("has", ()))
        and not any(_is_supplied(step, unwanted) for unwanted in trigger.get("lacks", ()))
        and (
            "unless_after" not in trigger
            or not any(is_step(s, trigger["unless_after"]) for s in step.earlier())
        )
        and ("mentions" not in trigger or _mentions(step, trigger["mentions"]))
        and (shape is None or bool(shape(step)))
        and ("path" not in trigger or trigger["path"] in map(first_part, relative_paths(step)))
    )


def _is_supplied(step: Step, word: str) -> bool:
    """Whether a step is given a word. A variable may also have been exported earlier in the line."""
    exports = [each for each in step.earlier() if each.program == "export"] if word.endswith("=") else []
    return any(_has_either(each, each.simple.words, word) for each in (step, *exports))


def is_step(step: Step, command: str) -> bool:
    """Whether a step has this program and these subcommands. `.` is `source`."""
    ours = programs.head(step)
    return ours == command or {ours, command} == {".", "source"}


def _mentions(step: Step, word: str) -> bool:
    text = f"{step.simple.text} {step.simple.document}"
    return word in text and re.search(rf"(?<![\w.]){re.escape(word)}(?![\w-])", text) is not None


def _after(words: list[str], verbs: list[str]) -> list[str] | None:
    """The words after these subcommands, looking past options such as the `-C dir` of `git -C dir log`."""
    previous = ""
    for at, word in enumerate(words):
        if not verbs:
            return words[at:]
        if word == verbs[0]:
            verbs = verbs[1:]
        elif not word.startswith(("-", "+")) and not (previous.startswith("-") and "=" not in previous):
            return None
        previous = word
    return None if verbs else []


def _has_either(step: Step, words: list[str], wanted: str) -> bool:
    """Whether the words hold the wanted one, or the other spelling of that option, as `-f` for `--force`."""
    pairs = programs.long_options(step).items() if wanted.startswith("-") else ()
    return any(_has(words, each) for each in next((pair for pair in pairs if wanted in pair), [wanted]))


def _has(words: list[str], wanted: str) -> bool:
    if "*" in wanted:
        return any(_fits(word, wanted) for word in words)
    if wanted.endswith("="):
        return any(word.startswith(wanted) for word in words)
    if len(wanted) == 2 and wanted[0] == "-" and wanted[1].isalpha():
        return any(programs.bundles(word, wanted[1]) for word in words)
    return any(wanted == word or wanted in parts(word) for word in words if wanted in word)


def parts(word: str) -> list[str]:
    """Split a word into an option and its value, the items of a list, or the ends of a range.

    A value with spaces is prose, and is left out.
    """
    name, _, value = word.partition("=") if word[:1] == "-" else ("", "", word)
    return [name] if " " in value else [name, *value.replace("...", ",").replace("..", ",").split(",")]


def _fits(word: str, pattern: str) -> bool:
    """Whether a word fits a pattern in which `*` stands for any text within one part of a path."""
    from fnmatch import fnmatchcase

    return word.count("/") == pattern.count("/") and fnmatchcase(word, pattern.replace("[", "[[]"))
