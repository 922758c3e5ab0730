"""Looks at this machine to say whether a step would go wrong now: True, False, or None for unknown."""

from __future__ import annotations

import os

from brain._senses.shell.parser import Step
from brain._senses.shell.pitfalls import first_part, globs, relative_paths

# After any other step, the files that a later one meets may not be the ones there now.
_HARMLESS = {"cd", "pushd", "echo", "pwd", "ls", "cat", "grep", "head", "tail", "wc", "sed", "sleep", "which"}


def probe(name: str, step: Step, earlier: list[Step], path: str | None) -> bool | None:
    """Run the named check on this machine: whether the step would fail, or None if unknown.

    `path` is the first path part that the trigger blames, if it blames one.
    """
    if name == "program":
        return program_missing(step.program)
    if step.folder is None or not os.path.isdir(folder := os.path.expanduser(step.folder)):
        return None
    if name == "executable":
        missing = _not_executable(folder, step.words[0])
    elif name == "glob":
        missing = any(_matches_nothing(folder, pattern) for pattern in globs(step))
    elif path:
        missing = not os.path.lexists(os.path.join(folder, path))
    else:
        missing = any(_belongs_above(folder, first_part(path)) for path in relative_paths(step))
    if missing and any(other.program not in _HARMLESS or other.simple.files for other in earlier):
        return None
    return missing


def program_missing(program: str) -> bool:
    """Whether no executable of this name is on PATH."""
    endings = ["", *os.environ.get("PATHEXT", "").split(";")] if os.name == "nt" else [""]
    files = (os.path.join(folder, program + end) for folder in os.get_exec_path() for end in endings)
    return not any(os.path.isfile(file) and os.access(file, os.X_OK) for file in files)


def _not_executable(folder: str, word: str) -> bool:
    path = os.path.join(folder, os.path.expanduser(word))
    return os.path.exists(path) and not os.access(path, os.X_OK)


def _belongs_above(folder: str, name: str) -> bool:
    """Whether a name is absent here but present in a parent folder, up to the repository's root."""
    if os.path.lexists(os.path.join(folder, name)):
        return False
    while not os.path.lexists(os.path.join(folder, ".git")) and os.path.dirname(folder) != folder:
        folder = os.path.dirname(folder)
        if os.path.isdir(os.path.join(folder, name)):
            return os.path.dirname(folder) != folder
    return False


def _matches_nothing(folder: str, pattern: str) -> bool:
    # Expanding more than one level could take as long as a search of the disk.
    if any(mark in pattern for mark in "${`(") or "*" in os.path.dirname(pattern):
        return False
    import glob

    return next(glob.iglob(os.path.expanduser(pattern), root_dir=folder), None) is None
