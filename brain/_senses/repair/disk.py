"""What a shell would find on the disk. Where it cannot be sure, a pattern is taken to match."""

from __future__ import annotations

import os
import re

from brain._senses import files, find

TYPE_CHECKING = False
if TYPE_CHECKING:
    from brain._senses.repair.syntax import Word

_MOST_FOLDERS = 50


def project_root(folder: str) -> str | None:
    """The nearest folder, at or above this one, with a repository or a brain."""
    above = find.ancestors(folder)
    return next((each for each in above if os.path.lexists(f"{each}/.git") or find.brain_in(each)), None)


def path_of(word: Word, folder: str) -> str:
    """The path that a word names when it is taken literally."""
    return os.path.join(folder, os.path.expanduser(word.value) if word.bare[:1] == "~" else word.value)


def may_match(word: Word, folder: str) -> bool:
    """False only if a pattern is certain to match nothing, whatever the shell's options for patterns."""
    found, at = [os.sep if word.value[:1] == "/" else folder], 0
    for value in word.value.split("/"):
        bare, at = word.bare[at : at + len(value)], at + len(value) + 1
        if bare in ("**", "***") or len(found) > _MOST_FOLDERS:
            return True
        if any(mark in bare for mark in "*?[("):
            fits = re.compile(_expression(value, bare), re.IGNORECASE | re.DOTALL).fullmatch
            found = [os.path.join(each, name) for each in found for name in files.names(each) if fits(name)]
        else:
            name = os.path.expanduser(value) if bare == "~" else value
            found = [path for each in found if os.path.lexists(path := os.path.join(each, name))]
    return bool(found)


def _expression(value: str, bare: str) -> str:
    """A regular expression that takes in every name that one part of a pattern matches, and maybe more."""
    if bare.count("*") > 4:
        return ".*"  # Backtracking could take long.
    pieces = re.finditer(r"\[+[^]]+\]|.", bare, re.DOTALL)
    special = {"*": ".*", "?": ".", "[": ".", "(": "", ")": ""}
    return "".join(special.get(piece[0][0], re.escape(value[piece.start()])) for piece in pieces)
