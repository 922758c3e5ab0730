"""Running git for the brain: never a prompt, a hook, a signature or a process left behind."""

import os
import subprocess
from datetime import datetime
from pathlib import Path
from shutil import which

from brain._senses import files
from brain._senses.errors import BrainError
from brain._senses.text import one_line

_OPTIONS = (
    "commit.gpgSign=false",
    f"core.hooksPath={os.devnull}",
    f"core.excludesFile={os.devnull}",
    "core.fsmonitor=false",
    "core.quotePath=false",
    "core.safecrlf=false",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
)
# A git hook of the surrounding project sets these, and they would point git at that project.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


class GitError(BrainError):
    def __init__(self, verb: str, said: str) -> None:
        super().__init__(f"git {verb} failed: {one_line(said, 300)}")
        self.said = said


def available() -> bool:
    return which("git") is not None


def is_repository(root: Path) -> bool:
    """Whether the brain is a repository of its own."""
    return (root / ".git").exists() and available()


def is_midway(root: Path) -> bool:
    """Whether a person is in the middle of a merge or a rebase."""
    return any((root / ".git" / name).exists() for name in _UNFINISHED)


def is_locked(root: Path) -> bool:
    """Whether another git is at work. The locks of one that was killed over an hour ago are cleared."""
    folder = root / ".git"
    locks = [*folder.glob("*.lock"), *folder.glob("refs/heads/*.lock")]
    return bool([lock for lock in locks if not files.discard_if_abandoned(lock)])


def run(folder: Path, *arguments: str, now: datetime | None = None, timeout: float = 120) -> str:
    """Git's output. `now` dates a commit."""
    env = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    env |= {"GIT_TERMINAL_PROMPT": "0", "GIT_EDITOR": "true", "LC_ALL": "C"}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "plainbrain", f"GIT_{role}_EMAIL": "plainbrain@localhost"}
        env |= {f"GIT_{role}_DATE": f"@{now.timestamp():.0f} +0000"} if now else {}
    command = ["git", *(word for option in _OPTIONS for word in ("-c", option)), *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        raise GitError(arguments[0], f"it took over {timeout:g} seconds.") from None
    if done.returncode:
        raise GitError(arguments[0], (done.stderr or done.stdout).decode(errors="replace"))
    return done.stdout.decode(errors="replace")


def ask(folder: Path, *arguments: str) -> str | None:
    """The answer to a question that git may decline."""
    try:
        return run(folder, *arguments).strip()
    except GitError:
        return None
