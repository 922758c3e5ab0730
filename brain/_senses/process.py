"""Running one command so that nothing it starts outlives it, or outlives us."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from io import BufferedIOBase
from tempfile import TemporaryFile

from brain._senses.system import this_system

GRACE_SECONDS = 5
TAIL_BYTES = 1_000_000

# No handler runs after `kill -9`, but the pipe to this program closes, and it then ends the group.
_WATCHDOG = """
import os, signal, sys, time
group = int(sys.stdin.read())
if os.name == "nt":
    sys.exit(os.system(f"taskkill /f /t /pid {group}"))
os.killpg(group, signal.SIGTERM)
time.sleep(1)
os.killpg(group, signal.SIGKILL)
"""


class Exit:
    """A command's status, which is None after a time-out, and the end of what it printed."""

    def __init__(self, status: int | None, output: str, errors: str) -> None:
        self.status, self.output, self.errors = status, output, errors


def split(command: str) -> list[str]:
    """The words of a command that the user wrote. On Windows a backslash is part of a path."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if this_system() == "windows":
        lexer.escape = ""
    return list(lexer)


def runnable(words: Sequence[str]) -> list[str]:
    """`words` as the system can start them. By itself Windows finds no `.cmd` file, which npm installs."""
    found = shutil.which(words[0]) if this_system() == "windows" else None
    return [found or words[0], *words[1:]]


def execute(
    words: list[str], stdin: str, cwd: os.PathLike[str], env: Mapping[str, str], seconds: float
) -> Exit:
    """Run a command for at most `seconds`, then end its process group.

    Raises OSError if the command cannot be started.
    """
    # Files rather than pipes, which a child left in the background would hold open.
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
        given.write(stdin.encode())
        given.seek(0)
        with ExitStack() as stack:
            watchdog = stack.enter_context(_watchdog())
            stack.callback(watchdog.kill)
            process = subprocess.Popen(
                runnable(words),
                stdin=given,
                stdout=output,
                stderr=errors,
                cwd=cwd,
                env=env,
                start_new_session=True,
            )
            stack.callback(_end_group if os.name == "posix" else _end_windows_tree, process)
            assert watchdog.stdin
            os.write(watchdog.stdin.fileno(), b"%d" % process.pid)
            status = None
            with suppress(subprocess.TimeoutExpired):
                status = process.wait(seconds)
        return Exit(status, _tail(output), _tail(errors))


def _watchdog() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _WATCHDOG],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _end_group(process: subprocess.Popen[bytes]) -> None:
    """End a process group with SIGTERM, then SIGKILL.

    The first lets an agent end the tools that it runs in groups of their own.
    """
    try:
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(GRACE_SECONDS)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _end_windows_tree(process: subprocess.Popen[bytes]) -> None:
    """Ends a command with its children. Killing a `.cmd` file alone leaves its program running."""
    if process.poll() is None:
        subprocess.run(["taskkill", "/f", "/t", "/pid", str(process.pid)], capture_output=True)
        process.kill()
    process.wait()


def _tail(file: BufferedIOBase) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - TAIL_BYTES, 0))
    return file.read().decode(errors="replace")
