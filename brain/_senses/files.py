"""Reading a user's files, and writing so that a crash or another writer does no harm."""

from __future__ import annotations

import os
import time

from brain._senses.errors import BrainError

# What is read and written throughout the code, and so is searched for links before a brain is opened.
# State files and the user's own files are checked one by one, so that a link costs only that file.
_SEARCHED = ("local", "config.yaml", "mutations", os.path.join("memory", "episodes"))
_PRIVATE = {"local", ".git"}


def leads_outside(path: str | os.PathLike[str], root: str | os.PathLike[str]) -> bool:
    """Whether a link takes `path` out of the brain at `root`, or into or out of its `local/` or `.git`.

    A link can arrive by a clone or a pull. It must not send the user's files to a model, or choose where
    the brain writes.
    """
    real, inside = os.path.realpath(path), os.path.join(os.path.realpath(root), "")
    if not real.startswith(inside):
        return True
    tops = {name.split(os.sep)[0].lower() for name in (os.path.relpath(path, root), real[len(inside) :])}
    return len(tops) > 1 and not tops.isdisjoint(_PRIVATE)


def refuse_links(root: str | os.PathLike[str], names: tuple[str, ...] = _SEARCHED) -> None:
    """Raise if one of these files or folders of the brain, or anything in one, leads outside."""
    for name in names:
        path = os.path.join(root, name)
        for link in (path, *_links_in(path)):
            if leads_outside(link, root):
                raise BrainError(
                    f"{link} is a link out of the brain, or lies behind one.\n"
                    "Nothing is read or written through it: remove the link, or put the real thing there."
                )


def _links_in(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as listing:
            entries = list(listing)
    except OSError:
        return []
    below = (_links_in(entry.path) for entry in entries if entry.is_dir(follow_symlinks=False))
    return [entry.path for entry in entries if entry.is_symlink()] + [link for each in below for link in each]


def read_text(path: str | os.PathLike[str], root: str | os.PathLike[str], limit: int = -1) -> str:
    """The text of a file that the user keeps in the brain at `root`. Raises ValueError with the cause."""
    if leads_outside(path, root):
        raise ValueError("it links to a file outside the brain")
    try:
        with open(path, encoding="utf-8-sig") as file:
            return file.read(limit)
    except UnicodeError:
        raise ValueError("it is not saved as UTF-8") from None
    except OSError as error:
        raise ValueError(f"it cannot be read ({error.strerror})") from None


def read_bytes(path: str | os.PathLike[str], limit: int = -1) -> bytes:
    """The content of one of our own files, or nothing if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return file.read(limit)
    except OSError:
        return b""


def names(folder: str) -> list[str]:
    """The names in a folder, sorted, or nothing if it cannot be listed."""
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def stamp(path: str | os.PathLike[str]) -> str:
    """A file's size, time and inode, which show a change without reading it. Empty if it is missing."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ino}"


def append_lines(path: str | os.PathLike[str], lines: bytes, *, durable: bool = False) -> None:
    """Append in one write, so that writers without a lock do not interleave."""
    _refuse_link(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a+b") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                lines = b"\n" + lines  # A crash tore the last line. It must not swallow this one.
        file.write(lines)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def replace(path: str | os.PathLike[str], content: bytes) -> None:
    """Write a file atomically, so that readers never see a part. A link is replaced, not followed."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.{int.from_bytes(os.urandom(6))}.tmp"  # A name at which no link can be waiting.
    try:
        with open(draft, "xb") as file:
            file.write(content)
        if os.path.exists(path) and not os.path.islink(path):
            os.chmod(draft, os.stat(path).st_mode)
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)


def discard_if_abandoned(path: str | os.PathLike[str]) -> bool:
    """Delete what a killed process left behind, once it is an hour old. Returns whether it is gone."""
    try:
        if time.time() - os.stat(path).st_mtime < 3_600:  # A file's age goes by the system's clock.
            return False
        os.unlink(path)
    except FileNotFoundError:
        pass
    return True


def local_folder(root: str | os.PathLike[str]) -> str:
    """The brain's `local/`, which only its owner can enter. It ignores itself, also in an adopted folder."""
    folder = os.path.join(root, "local")
    _refuse_link(folder)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    status = os.stat(folder)
    if os.name == "posix" and status.st_mode & 0o077 and status.st_uid == os.geteuid():
        try:  # noqa: SIM105 (contextlib is slow to import)
            os.chmod(folder, status.st_mode & 0o700)
        except OSError:
            pass  # A read-only disk, or one without permissions. `doctor` says so.
    marker = os.path.join(folder, ".gitignore")
    if not os.path.exists(marker):
        # The first release wrote the star alone, and `adoption` tells its brains by that.
        replace(marker, b"# Raw activity and caches, for this machine alone.\n*\n")
    return folder


def _refuse_link(path: str | os.PathLike[str]) -> None:
    if os.path.islink(path):
        raise BrainError(f"{path} is a link, and nothing is written through one. Remove the link.")
