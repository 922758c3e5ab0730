"""Running git: on the brain's own repository by name, and never with a prompt, a hook or a signature."""

import os
import re
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from shutil import which

from brain._senses import files, find
from brain._senses.errors import BrainError
from brain._senses.text import one_line

if sys.platform != "win32":
    import fcntl

OLDEST = (2, 30)  # For `git config --fixed-value`.
SECONDS = NETWORK_SECONDS = 120  # What one call may take.

_OPTIONS = (
    "commit.gpgSign=false",
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.quotePath=false",
    "core.safecrlf=false",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "submodule.recurse=false",
)
_NETWORK = ("fetch", "ls-remote", "push")
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_RUNNING = "plainbrain-running"


class GitError(BrainError):
    def __init__(self, verb: str, said: str) -> None:
        super().__init__(f"git {verb} failed: {one_line(said, 300)}")
        self.said = said


def available() -> bool:
    return which("git") is not None


def version() -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", in_project(Path(os.sep), "version"))[:2]))


# Running


def run(root: Path, *arguments: str, now: datetime | None = None, stdin: bytes = b"") -> str:
    """Git's output for the brain's own repository. `now` dates a commit."""
    return run_raw(root, *arguments, now=now, stdin=stdin).decode(errors="replace")


def run_raw(root: Path, *arguments: str, now: datetime | None = None, stdin: bytes = b"") -> bytes:
    """As `run`, in bytes. The repository is named, so git never looks for one further up."""
    env = _environment(now) | (_batch_ssh(root) if arguments[0] in _NETWORK else {})
    with _marked_as_running(root) as mark:
        done = _execute(root, ["--git-dir=.git", "--work-tree=."], arguments, env, stdin, mark)
    return _output(arguments[0], done)


def try_run(root: Path, *arguments: str) -> str | None:
    """Run git and return its stripped output, or None if it fails."""
    try:
        return run(root, *arguments).strip()
    except GitError:
        return None


def names(root: Path, verb: str, *arguments: str) -> list[str]:
    """The entries that a git command lists, with file names exactly as they are on disk."""
    return os.fsdecode(run_raw(root, verb, "-z", *arguments)).split("\0")[:-1]


def in_project(folder: Path, *arguments: str) -> str:
    """Git's output for whichever repository holds `folder`. This is the user's: only read it."""
    return _output(arguments[0], _execute(folder, [], arguments, _environment())).decode(errors="replace")


def ask_project(folder: Path, *arguments: str) -> str | None:
    """As `in_project`, but None if git declines or is not installed."""
    try:
        return in_project(folder, *arguments).strip() if available() else None
    except GitError:
        return None


def _environment(now: datetime | None = None) -> dict[str, str]:
    env = find.git_environment()
    env |= {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "GIT_EDITOR": "true", "LC_ALL": "C"}
    env |= {"SSH_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never"}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "plainbrain", f"GIT_{role}_EMAIL": "plainbrain@localhost"}
        env |= {f"GIT_{role}_DATE": f"@{now.timestamp():.0f} +0000"} if now else {}
    return env


def _batch_ssh(root: Path) -> dict[str, str]:
    """The user's ssh command, told to fail where it would ask. Another program is left as it is."""
    command = os.environ.get("GIT_SSH_COMMAND") or try_run(root, "config", "core.sshCommand")
    command = command or shlex.quote(os.environ.get("GIT_SSH") or "ssh")
    program = re.match(r"""\s*("[^"]*"|'[^']*'|\S+)""", command)
    if not program or Path(program[1].strip("\"'")).stem != "ssh":
        return {}
    # Of two values for one option, ssh takes the first.
    return {"GIT_SSH_COMMAND": f"{program[1]} -o BatchMode=yes{command[program.end() :]}"}


def _execute(
    folder: Path,
    place: Sequence[str],
    arguments: Sequence[str],
    env: dict[str, str],
    stdin: bytes = b"",
    mark: Sequence[int] = (),
) -> subprocess.CompletedProcess[bytes]:
    command = ["git", *place, *(word for option in _OPTIONS for word in ("-c", option)), *arguments]
    # A session of its own has no terminal to ask on, and can be ended together with its ssh.
    apart = arguments[0] in _NETWORK and sys.platform != "win32"
    pipe, seconds = subprocess.PIPE, NETWORK_SECONDS if arguments[0] in _NETWORK else SECONDS
    with subprocess.Popen(
        command,
        cwd=folder,
        env=env,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        pass_fds=mark,
        start_new_session=apart,
    ) as process:
        try:
            output, errors = process.communicate(stdin, seconds)
        except BaseException as error:
            if apart:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            if isinstance(error, subprocess.TimeoutExpired):
                raise GitError(arguments[0], f"it took over {seconds:g} seconds.") from None
            raise
    if process.returncode < 0:
        raise GitError(arguments[0], f"it was ended by signal {-process.returncode}.")
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def _output(verb: str, done: subprocess.CompletedProcess[bytes]) -> bytes:
    if done.returncode:
        raise GitError(verb, (done.stderr or done.stdout).decode(errors="replace"))
    return done.stdout


# The brain's repository


def is_repository(root: Path) -> bool:
    """Whether the brain is a repository of its own. Mends one that lacks parts, and raises for any other."""
    if not (os.path.lexists(root / ".git") and available()):
        return False
    if _is_own(root):
        return True
    if _is_plain(root):
        locks(root)  # Clears what a killed `git init` left.
        try_run(root, "init", "--quiet", "--template=", "--initial-branch=main")  # Only adds what is missing.
    if not _is_own(root):
        raise BrainError(
            f"{root / '.git'} is damaged, or is not this brain's own repository, so nothing is committed.\n"
            f"Move it away and run `git init {shlex.quote(str(root))}`. The brain's files and log are whole."
        )
    return True


def _is_plain(root: Path) -> bool:
    """Whether `.git` is an ordinary folder, and no pointer to another."""
    folder = root / ".git"
    return folder.is_dir() and not folder.is_symlink() and not (folder / "commondir").exists()


def _is_own(root: Path) -> bool:
    if root.parent.resolve().is_relative_to(root.resolve()):  # A link to the project itself.
        return False
    # Git finds the repository itself here, since only then does it check who owns it.
    found = ask_project(root, "rev-parse", "--git-common-dir")
    if found is None or (shared := (root / found).resolve()) != _folder(root).resolve():
        return False
    # A submodule's repository, or one made with --separate-git-dir, lies elsewhere and holds a brain.
    return _is_plain(root) or (
        shared.name != ".git" and bool(try_run(root, "ls-tree", "HEAD", "mutations/README.md"))
    )


def _folder(root: Path) -> Path:
    return Path(find.git_folder(str(root)))


def current_branch(root: Path) -> str | None:
    """The branch that is checked out, or None if HEAD is detached."""
    return try_run(root, "symbolic-ref", "--quiet", "--short", "HEAD")


def operation_in_progress(root: Path) -> bool:
    """Whether a merge, a rebase or the like is unfinished."""
    return any((_folder(root) / name).exists() for name in _UNFINISHED)


def is_locked(root: Path) -> bool:
    """Whether another git is at work. See `locks`."""
    return bool(locks(root))


def locks(root: Path) -> list[Path]:
    """Git's lock files, after clearing those of a killed git: ours at once, and any other's after an hour."""
    folder = _folder(root)
    marks = list(folder.glob(f"{_RUNNING}.*"))
    killed = {mark: started for mark in marks if (started := _killed_run(mark))}
    held = []
    for lock in (*folder.glob("*.lock"), *folder.glob("refs/**/*.lock")):
        with suppress(FileNotFoundError):
            made = lock.stat().st_mtime
            if len(killed) == len(marks) and any(0 <= made - start <= SECONDS for start in killed.values()):
                lock.unlink()
            elif not files.discard_if_abandoned(lock):
                held.append(lock)
    if len(killed) == len(marks):
        for mark in killed:
            mark.unlink(missing_ok=True)
    return held


@contextmanager
def _marked_as_running(root: Path) -> Iterator[list[int]]:
    """Keep a locked file in `.git`, for git to inherit. If git or we are killed, it stays, unlocked."""
    if sys.platform == "win32" or not (_is_plain(root) and os.access(root / ".git", os.W_OK)):
        yield []
        return
    path = root / ".git" / f"{_RUNNING}.{os.urandom(4).hex()}"
    with path.open("wb") as mark:
        with suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(mark, fcntl.LOCK_EX)
        yield [mark.fileno()]
        path.unlink(missing_ok=True)


def _killed_run(mark: Path) -> float | None:
    """When the git that left this mark started, unless it is still running."""
    if sys.platform != "win32":
        with suppress(OSError), mark.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return mark.stat().st_mtime
    return None
