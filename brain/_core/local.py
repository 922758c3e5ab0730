"""Small notes that belong to this working copy alone: cursors, cooldowns, what was last said."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from brain._senses import files

Note = TypeVar("Note")


class Local:
    """Reads and writes notes, each as `local/<name>.json`.

    To read, decide and write as one step, hold the store's lock.
    """

    def __init__(self, root: Path, dry: Callable[[], bool]) -> None:
        self._root, self._dry = root, dry

    def read(self, name: str, kind: type[Note]) -> Note:
        """The note, or `kind()` if it is missing or damaged: anything in `local/` may be deleted."""
        try:
            return msgspec.json.decode((self._root / "local" / f"{name}.json").read_bytes(), type=kind)
        except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
            return kind()

    def write(self, name: str, note: object) -> None:
        """Save a note, unless it says so already: replacing a file costs ten times as much as reading it."""
        path, content = self._root / "local" / f"{name}.json", msgspec.json.encode(note)
        if not self._dry() and files.read_bytes(path) != content:
            files.local_folder(self._root)
            files.replace(path, content)
