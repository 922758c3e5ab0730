"""How a host is to call us: by full paths, since it has no activated environment."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from brain._flows.opening import project_of
from brain._senses.errors import BrainError

ALWAYS_SUCCEED = "; exit 0"

_DRIVE = re.compile(r"[A-Za-z]:[/\\]")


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
    system = ["/usr/bin", "/bin"] if os.name == "posix" else [os.path.expandvars(r"%SystemRoot%\System32")]
    return os.pathsep.join(dict.fromkeys([*folders, *system]))


def brain(root: Path, *arguments: str) -> list[str]:
    return [program("brain"), "--brain", str(root), *arguments]


def server(root: Path) -> list[str]:
    return brain(root, "mcp", "--no-briefing")


def brain_for_agent(root: Path) -> str:
    return command_line([program("brain")] if project_of(root) else brain(root))


def hook(root: Path, host: str) -> str:
    """The hook's command line. It exits 0 even if we are gone: some hosts would else deny every call."""
    named = [] if project_of(root) else ["--brain", str(root)]
    return command_line([program("brain-hook"), host, *named]) + ALWAYS_SUCCEED


def hook_program(command: str) -> str:
    """The `brain-hook` that a command line of this or an earlier release calls, or "" for any other."""
    try:
        words = shlex.split(command.removesuffix(ALWAYS_SUCCEED))
    except ValueError:
        return ""
    if words[-2:-1] == ["--brain"]:
        del words[-2:]
    called = words[-2] if len(words) > 1 else ""
    return called if called.lower().removesuffix(".exe").endswith("brain-hook") else ""


def command_line(words: list[str]) -> str:
    """`words` quoted so that sh, Git Bash and PowerShell all read them alike."""
    # PowerShell takes a line that opens with a quote for a string, so a drive letter stays outside.
    return " ".join(
        word[:2] + shlex.quote(word[2:]) if _DRIVE.match(word) else shlex.quote(word) for word in words
    )
