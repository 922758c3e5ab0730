"""The cures: every piece of shell text that can be put in front of a session's commands.

A lesson only selects one. The text is ours, and any folder in it is found on this machine. Each is one line
that bash and zsh both accept, since a syntax error there would fail every call.
"""

from __future__ import annotations

import os
import re
from glob import escape, glob
from shlex import quote

from brain._senses.shell.probes import program_missing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from brain._senses.hosts.fields import Record

_PROGRAMS, _PACKAGES = "bin", "lib/python*/site-packages"
_ZSH_OPTIONS = {
    "glob": ("no_nomatch no_bad_pattern", "zsh passes on a pattern that matches nothing, as bash does"),
    "equals": ("no_equals", "zsh takes a word that begins with `=` as it stands"),
}


class Cure:
    """One setting of the shell. With a `caution` it changes what runs, and so needs the user's approval."""

    def __init__(self, name: str, text: str, effect: str, caution: str = "") -> None:
        self.name, self.text, self.effect, self.caution = name, text, effect, caution


def cures_for(lesson: Record, project: str) -> Iterator[Cure]:
    """The cures that would each make a compiled lesson's mistake impossible in a project, best first."""
    kind = lesson.get("kind")
    if kind in _ZSH_OPTIONS:
        options, effect = _ZSH_OPTIONS[kind]
        yield Cure(kind, f'if [ -n "${{ZSH_VERSION-}}" ]; then setopt {options}; fi', effect)
    elif kind in ("corrected", "module", "program", "setup") and _can_be_listed(project):
        # Lessons that one fix serves are merged, so one may miss both programs and modules.
        needs = {need for need in map(_need, lesson["triggers"]) if need[1]}
        if not needs or not all(re.fullmatch(r"\w[\w.-]*", name) for _, name in needs):
            return
        yield from _environment(project, [f"{folder}/{name}" for folder, name in needs])
        if needs == {(_PROGRAMS, "python")} and kind == "program" and not program_missing("python3"):
            yield _PYTHON
        if all(
            where == _PACKAGES and os.path.isfile(f"{project}/src/{name}/__init__.py")
            for where, name in needs
        ):
            yield _sources(project)


def _can_be_listed(folder: str) -> bool:
    """Whether a folder can stand in a list like PATH, on one line."""
    return os.name == "posix" and ":" not in folder and folder.isprintable()


def _need(trigger: Record) -> tuple[str, str]:
    """Where a Python environment would have what a trigger's calls lack, and its name, or "" if nowhere."""
    program = trigger.get("command", "" if "probe" in trigger else "python").partition(" ")[0]
    if "mentions" in trigger:
        return _PACKAGES, trigger["mentions"] if program in ("python", "python3") else ""
    is_lacking = trigger.get("probe") == "program" or trigger.get("shape", "").endswith("no-environment")
    return _PROGRAMS, program if is_lacking else ""


def _environment(project: str, needed: list[str]) -> Iterator[Cure]:
    for name in (".venv", "venv"):
        folder = os.path.join(project, name)
        if all(glob(f"{escape(folder)}/{path}") for path in ("pyvenv.cfg", *needed)):
            programs = quote(f"{folder}/bin")
            yield Cure(
                name.replace(".", "dot-"),
                f'if [ -d {programs} ]; then export VIRTUAL_ENV={quote(folder)} PATH={programs}:"$PATH"; fi',
                f"the virtual environment `{name}` is active",
                f"Every program in {name}/bin then runs in place of any other of its name.",
            )


def _sources(project: str) -> Cure:
    return Cure(
        "pythonpath",
        f'export PYTHONPATH={quote(os.path.join(project, "src"))}"${{PYTHONPATH:+:$PYTHONPATH}}"',
        "`src` is on PYTHONPATH",
        "Every Python program then imports from src/ first.",
    )


_PYTHON = Cure(
    "python3",
    'if ! command -v python >/dev/null 2>&1; then function python { python3 "$@"; }; fi',
    "`python` runs `python3`",
    "A permission rule about `python3` does not cover `python`.",
)
