"""`Machine`: what concerns every project and host on this machine, and no one brain."""

import os
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from brain._app import init
from brain._app.doctor import Finding, machine
from brain._app.install.plan import Installation
from brain._app.plugins import open_brain
from brain._app.setup import overview, past, wiring
from brain._app.setup.overview import Highlights, Project
from brain._app.tick import quick_tick
from brain._features.lessons import advice
from brain._senses import find
from brain._store.approval import require_user


class Setup(Struct, frozen=True):
    """What `setup` or `undo` did, or in a dry run would do."""

    hosts: list[Installation]
    problems: list[str]  # What was left out, and why.
    projects: list[Highlights] = []  # The busiest first.
    lessons: list[str] = []  # Those that reach every project.
    homeless: int = 0  # Transcripts of folders that are gone, excluded, or no project.


class Machine:
    """This machine's hosts and projects."""

    def setup(
        self,
        *,
        repair: bool | None = None,
        dry_run: bool = False,
        progress: Callable[[int, int], object] | None = None,
    ) -> Setup:
        """Install hooks for every project into each host, and learn from all transcripts. Safe to repeat.

        `repair` turns cures and repairs on or off. None turns them on for the hosts that are new to it.
        """
        _refuse_agents()
        if not dry_run:
            init.create(Path(find.personal_brain()), None, in_project=False)
        wired, found = wiring.wire(repair=repair, dry=dry_run), past.discover()
        problems, lessons = wired.problems + found.problems, []
        if not dry_run:
            problems += past.learn(found.histories, progress)
            quick_tick(personal := open_brain(find.personal_brain()))
            lessons = [each.text for each in advice.active(personal)]
        sessions = {each.project: len(each.sessions) for each in found.histories}
        shown = overview.busiest(sessions, look=not dry_run)
        return Setup(wired.hosts, problems, shown, lessons, found.homeless)

    def undo(self, *, dry_run: bool = False) -> Setup:
        """Put every host's files back as they were before `setup`. The brains stay."""
        _refuse_agents()
        unwired = wiring.unwire(dry=dry_run)
        return Setup(unwired.hosts, unwired.problems)

    def projects(self) -> list[Project]:
        """The projects that `setup` or a later session found, each with its brain."""
        return overview.listed()

    def exclude(self, folder: str | os.PathLike[str]) -> str:
        """Keep no brain for this folder or any below it. Returns its real path."""
        _refuse_agents()  # It would turn off the checks of a brain that is kept for the folder.
        return overview.set_excluded(os.fspath(folder), True)

    def include(self, folder: str | os.PathLike[str]) -> str:
        """Take back an exclusion. Returns the folder's real path."""
        _refuse_agents()
        return overview.set_excluded(os.fspath(folder), False)

    def doctor(self, *, apart_from: str | os.PathLike[str] = "") -> list[Finding]:
        """After `setup`, how each host's hooks and each brain other than `apart_from` are doing."""
        return list(machine.examine(os.fspath(apart_from)))


def _refuse_agents() -> None:
    require_user("user", "change this machine's setup")
