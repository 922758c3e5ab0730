"""Repairs a call that is certain to fail, by quoting words or by starting it in the folder that was meant.

The probes see the disk as it is before the call, so nothing is repaired that follows a step which may write.
Such a step runs only on the very files that the call names, in the folder that it names.
"""

from __future__ import annotations

import os
import re
from shlex import quote

from brain._senses import find
from brain._senses.repair import disk, readers, syntax
from brain._senses.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator

    from brain._senses.repair.readers import Reading
    from brain._senses.repair.syntax import Word

_LONGEST_COMMAND = 4_000
# How each kind of mistake shows in the output, given what the error would name.
_ERRORS = {
    "glob": r"^(\(eval\)|zsh)[:\d]+ no matches found",
    "equals": r"^(\(eval\)|zsh)[:\d]+ =.* not found",
    "quoting": r"^\S*bash: .*syntax error near unexpected token",
    "folder": r"^(?=.*{path})\S+: .*(no such file or directory|unknown revision or path)",
}


class Repair:
    """The command to run instead, the kinds of mistake that it avoids, and what to tell the model."""

    def __init__(self, command: str, kinds: list[str], path: str, changes: list[str]) -> None:
        self.command, self.kinds, self.path = command, kinds, path
        self.notice = f"plainbrain repaired this call, which would have failed: {'; '.join(changes)}."


def repair(
    command: str, cwd: str, shell: str | None, learned: Container[str], cured: Container[str] = ()
) -> Repair | None:
    """The repair of a call, if it needs one and all its mistakes are of `learned` kinds.

    `cured` kinds cannot happen in this session.
    """
    if shell not in ("bash", "sh", "zsh") or not (steps := _understood(command)) or not os.path.isdir(cwd):
        return None
    start, misplaced = _meant_start(steps, os.path.abspath(cwd)) or (cwd, None)
    if not (folders := _folders(steps, start)):
        return None
    faults = list(_all_faults(steps, folders, shell, cured))
    kinds = [*dict.fromkeys(kind for kind, _, _ in faults), *(["folder"] if misplaced else [])]
    is_certain = misplaced or any(_is_reached(step, steps) for _, step, _ in faults)
    if not is_certain or not all(kind in learned for kind in kinds):
        return None

    changes = []
    for _, _, word in reversed(faults):
        command = command[: word.start] + _quoted(word) + command[word.end :]
    if faults:
        shown = [*dict.fromkeys(f"`{one_line(_quoted(word), 60)}`" for _, _, word in faults)]
        changes.append(f"quoted {', '.join(shown[:3])}{' and more' if shown[3:] else ''}")
    if misplaced:
        command, change = _started_in(start, command, steps[0], misplaced)
        changes.append(change)
    # What follows a `cd` may miss files of its own in that folder, which says nothing of the repair.
    blamed = "cd:" if steps[0].program == "cd" else misplaced.value if misplaced else ""
    return Repair(command, kinds, blamed, changes)


def _started_in(folder: str, command: str, first: Reading, path: Word) -> tuple[str, str]:
    """A command as if it were run from `folder`, and what was changed.

    Every other step keeps its words, so a permission rule about it still applies.
    """
    shown = one_line(path.value, 60)
    if first.program == "cd" and path in first.paths and not path.is_pattern:
        # A host may ask for approval of a call with a second `cd`.
        target = quote(os.path.normpath(disk.path_of(path, folder)).replace(os.sep, "/"))
        return command[: path.start] + target + command[path.end :], f"`cd {shown}` became `cd {target}`"
    move = f"cd {quote(folder.replace(os.sep, '/'))} &&"
    return f"{move} {command.lstrip()}", f"put `{move}` first, since `{shown}` is meant from there"


def recurred(kinds: list[str], path: str, output: str) -> list[str]:
    """Those kinds of mistake that the output of a repaired call still shows."""
    errors = {kind: _ERRORS[kind].format(path=re.escape(path)) for kind in kinds}
    lines = [line[:1_000] for line in output.splitlines()]
    return [kind for kind in kinds if any(re.match(errors[kind], line, re.IGNORECASE) for line in lines)]


def _understood(command: str) -> list[Reading]:
    """The steps of a call. One with a step that may write must be a single chain, which a failure ends."""
    commands = syntax.recognise(command) if len(command) <= _LONGEST_COMMAND else None
    steps = [readers.reading(each) for each in commands or ()]
    is_one_chain = all(step.command.after != ";" for step in steps)
    return steps if is_one_chain or all(step.only_reads for step in steps) else []


def _folders(steps: list[Reading], folder: str) -> list[str]:
    """The folder in which each step runs. Empty unless every `cd` is certain to work."""
    folders, may_have_moved = [], False
    for step in steps:
        if may_have_moved and step.command.before == ";":
            return []
        if step.program == "cd":
            if not step.paths or "|" in (step.command.before, step.command.after) or os.environ.get("CDPATH"):
                return []
            may_have_moved |= step.command.conditional
        folders.append(folder)
        if step.program == "cd":
            folder = os.path.normpath(disk.path_of(step.paths[0], folder))
            if not os.path.isdir(folder):
                return []
    return folders


def _is_reached(step: Reading, steps: list[Reading]) -> bool:
    """Whether a step runs, or else the call fails anyway because an `&&` skipped it."""
    return not step.command.conditional or all(e.command.after != ";" for e in steps[steps.index(step) :])


def _all_faults(
    steps: list[Reading], folders: list[str], shell: str, cured: Container[str]
) -> Iterator[tuple[str, Reading, Word]]:
    is_known = True
    for step, folder in zip(steps, folders, strict=True):
        yield from (
            (kind if is_known else "", step, word) for kind, word in _faults(step, folder, shell, cured)
        )
        is_known &= step.only_reads


def _faults(step: Reading, folder: str, shell: str, cured: Container[str]) -> Iterator[tuple[str, Word]]:
    """The words that the shell would refuse, each with its kind of mistake, or "" if quotes are no answer."""
    for word in step.command.words[1:]:
        if shell == "zsh" and word.bare[:1] == "=" and word.value[1:] and "equals" not in cured:
            yield "equals" if word.value[1] == "=" and not word.is_pattern else "", word
        elif shell != "zsh" and "(" in word.bare:
            yield "quoting" if shell == "bash" and _is_literal(word, step, folder) else "", word
        elif shell == "zsh" and word.is_pattern and "glob" not in cured and not disk.may_match(word, folder):
            yield "glob" if _is_literal(word, step, folder) else "", word


def _is_literal(word: Word, step: Reading, folder: str) -> bool:
    """Whether a pattern can only have been meant as it stands: for the program, or as the name of a file."""
    if not step.only_reads and re.match(r"--[\w-]+=|[\w:./-]+\?\w+=[^*?[]*$", word.bare):
        return True  # An option's value, or an address with a query.
    if word in step.paths or not step.only_reads:
        return os.path.lexists(disk.path_of(word, folder))
    return step.program != "echo" or "*" not in word.bare


def _quoted(word: Word) -> str:
    plain = re.match(r"~/|--[\w-]+=|", word.bare)
    kept = plain[0] if plain else ""
    return kept + "'" + word.value[len(kept) :].replace("'", "'\\''") + "'"


def _meant_start(steps: list[Reading], cwd: str) -> tuple[str, Word] | None:
    """The one folder above `cwd` from which the call's paths make sense, and a path that proves it."""
    first_cd = next((at for at, step in enumerate(steps) if step.program == "cd"), len(steps))
    moved = steps[: first_cd + 1]  # The later steps follow the `cd`.
    paths = [(step, word) for step in moved for word in step.paths if not _is_absolute(word)]
    if any(step.looks_here for step in moved) or not paths or any(_begins_in(cwd, w) for _, w in paths):
        return None
    above, root = find.ancestors(cwd), disk.project_root(cwd)
    above = above[1 : above.index(root) + 1] if root else []
    starts = [folder for folder in above if any(_begins_in(folder, word) for _, word in paths)]
    if len(starts) != 1 or not all(_is_in(starts[0], word) for _, word in paths):
        return None
    step, word = paths[0]
    is_already_there = step.program == "cd" and os.path.normpath(disk.path_of(word, starts[0])) == cwd
    if not is_already_there and not (starts[0] == root and all(each.only_reads for each in steps)):
        return None
    return next(((starts[0], word) for step, word in paths if _fails(step, word, steps, starts[0])), None)


def _fails(step: Reading, word: Word, steps: list[Reading], start: str) -> bool:
    """Whether a missing path is certain to be a failure, and not an answer that the agent asked for."""
    command = step.command
    if step.program == "cd":
        matters = command.after != ";"
    else:  # A bare `README.md` or `.env` may well be meant in this folder.
        matters = "/" in word.value.removeprefix("./") or os.path.isdir(disk.path_of(word, start))
    readers_of_errors = steps[steps.index(step) + 1 :][:1] if command.after == "|" else []
    is_filtered = command.redirects and any(e.program not in ("head", "tail") for e in readers_of_errors)
    is_hidden = is_filtered or step.is_quiet or any("null" in each for each in command.redirects)
    return matters and not is_hidden and _is_reached(step, steps)


def _is_absolute(word: Word) -> bool:
    return word.bare[:1] == "~" or word.value[:1] == "/" or os.path.isabs(word.value)


def _begins_in(folder: str, word: Word) -> bool:
    """Whether the first part of a path is in a folder, or is a pattern and so may be."""
    first = word.value.removeprefix("./").partition("/")[0]
    return any(mark in first for mark in "*?[(") or os.path.lexists(os.path.join(folder, first))


def _is_in(folder: str, word: Word) -> bool:
    return os.path.exists(disk.path_of(word, folder)) or (word.is_pattern and disk.may_match(word, folder))
