"""Finds the root of the checkout that a folder is in, so that a recipe holds in every clone and worktree."""

import os
import posixpath
import re
from collections import Counter
from pathlib import Path

from brain._senses.shell.parser import place

_WORKTREES = re.compile(r"/\.?worktrees?/")
_NO_PROJECT = re.compile(r"~|\w:|(\w:)?/(root|(home|Users)(/[^/]+)?)?|/tmp")
_RARE = 5  # A folder in which this many times fewer sessions start than in one below it is not their root.


class Checkouts:
    """The roots that are known: the brain's own project, and the folders in which sessions started.

    History may come from another machine or a deleted worktree, so the disk cannot always be asked.
    """

    def __init__(self, project: Path | None, starts: dict[str, str]) -> None:
        self._project = place(str(project)) if project else None
        self._starts = starts  # By session.
        self._counts = Counter(starts.values())

    def visit(self, session: str, cwd: str) -> None:
        """Note where a session is working."""
        if not (folder := place(cwd)):
            return
        if session not in self._starts:
            start = self._starts[session] = _repository(folder) or folder
            self._counts[start] += 1
        elif _WORKTREES.search(folder) and not self.root(folder):
            start = self._starts[folder] = _repository(folder) or folder
            self._counts[start] += 1

    def root(self, folder: str) -> str | None:
        """The root above a folder, or None if it is outside every checkout."""
        above = _ancestors(folder)
        if self._project in above:
            return self._project
        known = [each for each in above if self._counts[each] and not _NO_PROJECT.fullmatch(each)]
        most = max((self._counts[each] for each in known), default=0)
        return next((each for each in reversed(known) if self._counts[each] * _RARE > most), None)


def _ancestors(folder: str) -> list[str]:
    """A folder and those above it, nearest first, without leaving a folder of worktrees."""
    found = [folder]
    while (parent := posixpath.dirname(found[-1])) not in ("", found[-1]):
        if _WORKTREES.fullmatch(f"/{posixpath.basename(parent)}/"):
            break
        found.append(parent)
    return found


def _repository(folder: str) -> str | None:
    above = (each for each in _ancestors(folder) if not _NO_PROJECT.fullmatch(each))
    return next((each for each in above if os.path.exists(os.path.expanduser(f"{each}/.git"))), None)
