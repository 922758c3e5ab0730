"""Reading a user's files, and writing so that a crash or another writer does no harm."""

from __future__ import annotations

import os
import time

from brain._senses.errors import BrainError


def read_text(path: str | os.PathLike[str], root: str | os.PathLike[str], limit: int = -1) -> str:
    """A file that the user keeps in the brain at `root`. Raises ValueError with the cause."""
    # A link that came by a pull could otherwise send any of the user's files to the model.
    if not os.path.realpath(path).startswith(os.path.join(os.path.realpath(root), "")):
        raise ValueError("it links to a file outside the brain")
    try:
        with open(path, encoding="utf-8-sig") as file:
            return file.read(limit)
    except UnicodeError:
        raise ValueError("it is not saved as UTF-8") from None
    except OSError as error:
        raise ValueError(f"it cannot be read ({error.strerror})") from None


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
    """Readers see the old file or the new one, never a part. A link is replaced, not followed."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.{os.getpid()}.tmp"
    try:
        with open(draft, "wb") as file:
            file.write(content)
        if os.path.exists(path):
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
    """The brain's `local/`. It ignores itself, so that it stays out of git in an adopted folder too."""
    folder = os.path.join(root, "local")
    _refuse_link(folder)
    marker = os.path.join(folder, ".gitignore")
    if not os.path.exists(marker):
        replace(marker, b"*\n")
    return folder


def _refuse_link(path: str | os.PathLike[str]) -> None:
    """A link can arrive by a pull, and must not choose where the brain writes."""
    if os.path.islink(path):
        raise BrainError(f"{path} is a link, and nothing is written through one. Remove the link.")
