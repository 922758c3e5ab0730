"""How a host is to call us: by full paths, since it has no activated environment."""

import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from brain._flows.opening import project_of
from brain._senses.errors import BrainError


def program(name: str) -> str:
    user_scripts = sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"))
    for folder in (str(Path(sys.executable).parent), sysconfig.get_path("scripts"), user_scripts, None):
        if found := shutil.which(name, path=folder):
            return Path(found).absolute().as_posix()
    raise BrainError(
        f"`{name}` is not installed beside {sys.executable}. Install plainbrain with pip or pipx."
    )


def path_for(*names: str) -> str:
    """A PATH on which a job finds these programs, if they are installed."""
    folders = [os.path.dirname(found) for name in names if (found := shutil.which(name))]
    return os.pathsep.join(dict.fromkeys([*folders, "/usr/bin", "/bin"]))


def brain(root: Path, *arguments: str) -> list[str]:
    return [program("brain"), "--brain", str(root), *arguments]


def server(root: Path) -> list[str]:
    return brain(root, "mcp", "--no-briefing")


def brain_for_agent(root: Path) -> str:
    return shlex.join([program("brain")] if project_of(root) else brain(root))


def hook(root: Path, host: str) -> str:
    named = "" if project_of(root) else f"BRAIN_ROOT={shlex.quote(str(root))} "
    return named + shlex.join([program("brain-hook"), host])
