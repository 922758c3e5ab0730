"""The changes of one install or uninstall. All are worked out before any is made."""

import glob
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from brain._senses import files
from brain._senses.errors import BrainError
from brain._senses.secrets.mask import mask
from brain._senses.text import diff

_BOM = "\ufeff"


class Change(Struct, frozen=True):
    action: str  # create, edit, delete or run
    target: str
    purpose: str
    diff: str = ""


class Installation(Struct, frozen=True):
    """What was changed, or in a dry run would be, and the steps that only the user can take."""

    host: str
    changes: list[Change]
    steps: list[str]
    crontab: str = ""  # For cron, the line to add.


class Plan:
    def __init__(self, project: Path, found_empty: dict[str, str], resuming: bool = False) -> None:
        self.project = project
        self.steps: list[str] = []
        # Uninstalling clears away what it leaves empty, unless that was there, and empty, before us.
        self.found_empty = found_empty
        self._resuming = resuming  # Whether the last install or uninstall was cut off.
        self._seen: list[Path] = []
        self._texts: dict[Path, str | None] = {}
        self._purposes: dict[Path, list[str]] = {}
        self._commands: list[tuple[Change, Callable[[], object]]] = []

    def text(self, path: Path) -> str:
        """The file as it will be once the changes so far are made."""
        self._seen.append(path)
        return (self._texts.get(path, _read(path)) or "").removeprefix(_BOM)

    def write(self, path: Path, text: str, purpose: str) -> None:
        """Plans the file's new text. An empty text gives back what was there before us, if anything."""
        if text == self.text(path):
            return
        before = _read(path)
        folder = next(folder for folder in path.parents if folder.is_dir())
        if not self._resuming and not any(folder.iterdir()):
            self.found_empty[mask(str(folder))] = ""
        if before is not None and _is_empty(before):
            self.found_empty[mask(str(path))] = before
        after: str | None = _BOM + text if before and before.startswith(_BOM) else text
        if _is_empty(text):
            after = self.found_empty.get(mask(str(path)), text if self._is_needed(path) else None)
        elif before is None and path.is_symlink():
            self.found_empty[mask(f"{path}#target")] = ""
        self._texts[path] = after
        self._purposes.setdefault(path, []).append(purpose)

    def run(self, command: str, purpose: str, action: Callable[[], object]) -> None:
        self._commands.append((Change("run", command, purpose), action))

    def changes(self) -> list[Change]:
        return [*map(self._change, self._texts), *(change for change, _ in self._commands)]

    def apply(self) -> None:
        """Makes the changes. A link stays a link: the file that it points to is changed."""
        if self._resuming:
            self._clear_leftovers()
        for path, text in self._texts.items():
            if text is None:
                path.resolve().unlink(missing_ok=True)
                self._remove_empty_folders(path)
            else:
                files.replace(path.resolve(), text.encode())
        for _, action in self._commands:
            action()

    def _is_needed(self, path: Path) -> bool:
        """Whether deleting the file would leave a link dangling that did not dangle before us."""
        return path.is_symlink() and mask(f"{path}#target") not in self.found_empty

    def _clear_leftovers(self) -> None:
        """Removes the half-written files and empty folders of a run that was killed."""
        for path in self._seen:
            for draft in glob.glob(f"{glob.escape(str(path.resolve()))}.[0-9]*.tmp"):
                Path(draft).unlink()
            self._remove_empty_folders(path)

    def _name(self, path: Path) -> str:
        return str(path.relative_to(self.project)) if path.is_relative_to(self.project) else mask(str(path))

    def _change(self, path: Path) -> Change:
        before, after = _read(path), self._texts[path]
        changed = mask(diff(before or "", after or ""))
        return Change(_action(before, after), self._name(path), "; ".join(self._purposes[path]), changed)

    def _remove_empty_folders(self, path: Path) -> None:
        for folder in filter(Path.exists, path.parents):
            theirs = folder in (self.project, Path.home()) or mask(str(folder)) in self.found_empty
            if theirs or folder.is_symlink() or any(folder.iterdir()):
                return
            folder.rmdir()


def _action(before: str | None, after: str | None) -> str:
    if before is None:
        return "create"
    return "delete" if after is None else "edit"


def _is_empty(text: str) -> bool:
    return "".join(text.removeprefix(_BOM).split()) in ("", "{}")


def _read(path: Path) -> str | None:
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise BrainError(f"{path} is not UTF-8 text. Save it as UTF-8. Nothing was changed.") from None
