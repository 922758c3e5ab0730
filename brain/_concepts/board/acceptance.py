"""Which tasks the user has accepted on this machine.

A board can arrive by `git pull`, so this is kept in the user's own config folder: one file for each task,
which holds a hash of the text that was accepted.
"""

from hashlib import sha256
from pathlib import Path

from brain._concepts.board.model import Task
from brain._senses import files, find
from brain._store import approval
from brain._store.mind import Mind


def speaks_for_user(mind: Mind) -> bool:
    """An agent that nobody is watching must not be able to hand itself work."""
    return approval.speaks_for_user(mind.store.actor)


def is_accepted(mind: Mind, task: Task) -> bool:
    try:
        return _path(mind, task).read_bytes() == _hash(task.text).encode()
    except FileNotFoundError:
        return False


def grant(mind: Mind, task: Task) -> None:
    if not mind.dry:
        files.replace(_path(mind, task), _hash(task.text).encode())


def withdraw(mind: Mind, task: Task) -> None:
    if not mind.dry:
        _path(mind, task).unlink(missing_ok=True)


def _path(mind: Mind, task: Task) -> Path:
    return Path(find.config_folder(), "accepted", _hash(f"{mind.root.resolve()}\0{task.id}"))


def _hash(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()
