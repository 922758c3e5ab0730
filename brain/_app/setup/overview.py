"""The projects on this machine, the folders that are excluded, and the best of what a brain has learned."""

import os
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from brain._app.plugins import open_brain
from brain._app.status import Recurring, status
from brain._core.brain import open_personal
from brain._features.lessons import advice
from brain._senses import files, find, projects
from brain._senses.errors import BrainError, InputError
from brain._senses.system import is_within

_PROJECTS_SHOWN = 3
_SHOWN = 2  # Rules, and mistakes, of each.


class Project(Struct, frozen=True):
    """A project and its brain."""

    path: str
    brain: str
    state: str  # "own", "kept", or why a kept brain is not in use: "shadowed", "excluded" or "gone".
    last_active: datetime | None


class Highlights(Struct, frozen=True):
    """What `setup` shows of one project."""

    path: str
    sessions: int
    rules: list[Recurring] = []  # Those that the user keeps repeating, the costliest first.
    mistakes: list[Recurring] = []
    decisions: int = 0  # How many wait in its inbox.


def listed() -> list[Project]:
    """Every brain of a recorded project."""
    found = []
    for path in projects.registered():
        own, kept = find.brain_in(path), os.path.join(find.project_entry(path), find.FOLDER)
        if own:
            found.append(Project(path, own, "own", _last_active(own)))
        if find.is_brain(kept):
            found.append(Project(path, kept, _state_of_kept(path), _last_active(kept)))
    return found


def set_excluded(folder: str, excluded: bool) -> str:
    """Add a folder to the exclusions or take it off, and return its real path. Other lines stay."""
    real = find.real(folder)
    lines = [line for line, named in find.exclusions().items() if named != real]
    if excluded and (not os.path.isdir(real) or "\n" in real):
        raise InputError(f"There is no folder {folder}.")
    above = [each for each in find.excluded() if each != real and is_within(real, each)]
    if not excluded and above:
        raise InputError(f"It lies in {above[0]}, which is excluded as a whole. Include that folder.")
    text = "".join(f"{line}\n" for line in lines + [real] * excluded)
    files.replace(os.path.realpath(find.exclusions_file()), os.fsencode(text))
    return real


def busiest(sessions: dict[str, int], *, look: bool) -> list[Highlights]:
    """Projects by their number of sessions. With `look`, the first few that have any get their highlights."""
    found: list[Highlights] = []
    for project in sorted(sessions, key=lambda each: -sessions[each]):
        is_shown = look and sum(bool(each.rules or each.mistakes) for each in found) < _PROJECTS_SHOWN
        found.append((_highlights if is_shown else Highlights)(project, sessions[project]))
    return found


def _highlights(project: str, sessions: int) -> Highlights:
    """The top of a project's `status`, apart from the lessons about the machine."""
    try:
        brain = open_brain(find.own_brain(project) or find.kept_brain(project) or project)
        now, personal = status(brain), open_personal(brain)
        shared = {each.id for each in advice.active(personal)} if personal else set()
    except (BrainError, OSError):
        return Highlights(project, sessions)  # Its import has said why.
    rules = [each for each in now.recurring if each.kind == "rule"]
    mistakes = [each for each in now.recurring if each.kind == "lesson" and each.id not in shared]
    return Highlights(project, sessions, rules[:_SHOWN], mistakes[:_SHOWN], len(now.waiting))


def _state_of_kept(project: str) -> str:
    if not os.path.isdir(project):
        return "gone"
    if find.own_brain(project):
        return "shadowed"
    return "excluded" if find.is_excluded(project) else "kept"


def _last_active(root: str) -> datetime | None:
    """When a hook last fired for a brain."""
    times = [path.stat().st_mtime for path in Path(root).glob("local/fired/*")]
    return datetime.fromtimestamp(max(times), UTC) if times else None
