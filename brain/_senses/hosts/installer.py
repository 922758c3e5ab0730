"""What an installer is, and the commands that it installs: by full path, as hosts activate no venv."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from brain._senses.errors import BrainError

SKILL_FILE = "plainbrain/SKILL.md"

_DRIVE = re.compile(r"[A-Za-z]:[/\\]")


class Plan(Protocol):
    """Collects an installer's changes, so that they can be shown before any is made."""

    project: Path
    steps: list[str]  # What only the user can do.

    def text(self, path: Path) -> str: ...
    def write(self, path: Path, text: str, purpose: str) -> None: ...
    def run(self, command: str, purpose: str, action: Callable[[], object]) -> None: ...


class Installer(Protocol):
    """Plans the installation of one brain into one host. An adapter's own is made from `(plan, root)`."""

    advice: str  # What the user must do before the hooks fire.

    def install(self, *, mcp: bool, replace_brainmd: bool) -> None: ...
    def uninstall(self) -> None: ...

    def installed(self) -> dict[str, str]:
        """For each event that should have a hook, the program that it calls, or "" if it has none."""

    def is_outdated(self) -> bool:
        """Whether the hooks are in the form of an earlier release."""


def program(name: str) -> str:
    """The full path of one of our commands."""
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


def brain_command(root: Path, *arguments: str) -> list[str]:
    return [program("brain"), "--brain", str(root), *arguments]


def server_command(root: Path) -> list[str]:
    return brain_command(root, "mcp", "--no-briefing")


def command_line(words: list[str]) -> str:
    """`words` quoted so that sh, Git Bash and PowerShell all read them alike."""
    # PowerShell takes a line that opens with a quote for a string, so a drive letter stays outside.
    return " ".join(
        word[:2] + shlex.quote(word[2:]) if _DRIVE.match(word) else shlex.quote(word) for word in words
    )


def skill(brain: str) -> str:
    """The text of the skill, given the `brain` command as the agent is to type it."""
    template = Path(__file__).with_name("skill.md").read_text(encoding="utf-8")
    return template.replace("{brain}", brain)
