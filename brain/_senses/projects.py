"""The projects that `brain setup` looks after.

Each has an entry in the data folder: a file with its path and, if it has no brain of its own, a `.brain`.
"""

import os

from brain._senses import files, find
from brain._senses.system import is_within

_PATH_FILE = "project"
_TEMPORARY = ("/tmp", "/var/tmp", "/var/folders", "/dev/shm")


def setup_record() -> str:
    """The file in which `brain setup` records the hosts that it changed."""
    return os.path.join(find.config_folder(), "setup.json")


def is_set_up() -> bool:
    return os.path.exists(setup_record())


def project_of(root: str) -> str | None:
    """The folder that a brain serves, as hosts and git name it. A brain that stands alone has none."""
    parent, name = os.path.split(root)
    if name not in (find.FOLDER, find.BRAINMD_FOLDER):
        return None
    return _recorded(parent) if is_kept(root) else os.path.realpath(parent)


def is_kept(root: str) -> bool:
    """Whether this is a project's brain in the data folder."""
    return os.path.realpath(os.path.dirname(os.path.dirname(root))) == os.path.realpath(
        find.projects_folder()
    )


def may_be(folder: str) -> bool:
    """Whether sessions in this folder count as a project's."""
    real = os.path.realpath(folder)
    if find.is_excluded(real) or is_within(real, os.path.realpath(find.data_folder())):
        return False
    if find.repository_around(real):
        return True
    return os.path.isdir(real) and not is_within(find.home(), real) and not _is_temporary(real)


def register(project: str) -> str:
    """Record a project, and return its entry."""
    entry = find.project_entry(project)
    if _recorded(entry) is None:
        os.makedirs(find.projects_folder(), mode=0o700, exist_ok=True)
        files.replace(os.path.join(entry, _PATH_FILE), os.fsencode(project) + b"\n")
    return entry


def is_registered(root: str) -> bool:
    """Whether the brain is that of a recorded project, and so learns from sessions on this machine."""
    project = project_of(root)
    return project is not None and _recorded(find.project_entry(project)) is not None


def registered() -> list[str]:
    """The paths of all recorded projects."""
    folder = find.projects_folder()
    entries = os.listdir(folder) if os.path.isdir(folder) else []
    return sorted(project for name in entries if (project := _recorded(os.path.join(folder, name))))


def _recorded(entry: str) -> str | None:
    return os.fsdecode(files.read_bytes(os.path.join(entry, _PATH_FILE))).removesuffix("\n") or None


def _is_temporary(folder: str) -> bool:
    """Whether a folder is in a temporary one. A home folder that lies there is still a home."""
    named = filter(None, map(os.environ.get, ("TMPDIR", "TEMP", "TMP")))
    return any(
        is_within(folder, place) and not (is_within(find.home(), place) and is_within(folder, find.home()))
        for place in map(os.path.realpath, (*_TEMPORARY, *named))
    )
