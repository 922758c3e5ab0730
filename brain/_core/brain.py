"""The open brain that every feature is handed: its store, activity, settings and clock."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from msgspec import Struct

from brain._core import settings
from brain._core.local import Local
from brain._core.plugin import Step
from brain._core.settings import Settings, StoreSettings
from brain._senses import find, projects
from brain._senses.errors import BrainError, InputError
from brain._store import database
from brain._store.collection import Collection
from brain._store.mutation import Fields
from brain._store.store import Store
from brain._store.transaction import Transaction

if TYPE_CHECKING:
    from brain._core.plugin import Plugin
    from brain._store.activity import Activity


Clock = Callable[[], datetime]
Kind = TypeVar("Kind", bound=Settings)


class _CheckedSettings(Struct):
    """The settings file's bytes and its checked sections, as cached in `local/`.

    Importing YAML costs as much as the rest of a small command, so it is done once for each edit.
    """

    text: bytes = b""
    sections: dict[str, Fields] = {}


class OpenBrain:
    """An open brain: its store, activity, settings, clock and plugins."""

    def __init__(self, root: Path, clock: Clock, plugins: Callable[[], Sequence["Plugin"]]) -> None:
        self.root = root
        self.clock = clock
        self.plugins = plugins
        self.lock_timeout: float | None = None  # Seconds to wait for a lock, if not as the settings say.
        self.clock_is_held = False  # See `clock_jumps`.
        self.personal: OpenBrain | None = None  # Kept open by `open_personal`.
        self.store = Store(root, self.now, self.collections, self.lock_seconds)
        self.local = Local(root, lambda: self.dry)

    def now(self) -> datetime:
        """The brain's time, in UTC and whole seconds, as the files hold it."""
        if (now := self.clock()).tzinfo is None:
            raise InputError("The clock must give a datetime with a time zone.")
        return now.astimezone(UTC).replace(microsecond=0)

    @property
    def dry(self) -> bool:
        """Whether nothing may be written. The store, `local` and `activity` see to that themselves."""
        return self.store.dry

    @cached_property
    def activity(self) -> "Activity":
        from brain._store.activity import Activity

        return Activity(self.store, self.now)

    def transaction(self) -> AbstractContextManager[Transaction]:
        return self.store.transaction()

    def settings(self, kind: type[Kind]) -> Kind:
        """One section of `config.yaml`, with defaults for what it leaves out."""
        given = self._sections.get(kind.section)
        return msgspec.convert(given, kind) if given else kind()

    def database(self, name: str) -> Path | None:
        """The path of the SQLite cache of this name, or None if the brain cannot be written."""
        from brain._senses.files import local_folder

        return None if self.store.read_only else Path(local_folder(self.root), f"{name}.sqlite")

    def discard_caches(self) -> None:
        """Delete the SQLite files in `local/`, which the next read rebuilds."""
        for path in self.root.glob("local/*.sqlite"):
            database.discard(path)
        if not self.dry:  # A rehearsal must go on with the index that it will roll back.
            self.store.reopen()
            vars(self).pop("activity", None)

    def active_days(self, since: datetime) -> set[date]:
        """The days with an event, or with a change that somebody asked for."""
        return self.activity.days(since) | self.store.index().days_with_manual_changes(since)

    @contextmanager
    def acting_as(self, actor: str) -> Iterator[None]:
        """Sign the block's mutations: `user` unless it is `tick`, `hook`, `agent`, `run` or a judge."""
        before, self.store.actor = self.store.actor, actor
        try:
            yield
        finally:
            self.store.actor = before

    def as_of(self, when: datetime) -> "OpenBrain":
        """The brain as the log had it at that time. It can only be read."""
        self.store.index()  # Hand edits up to now belong in the log first.
        past = OpenBrain(self.root, lambda: when, self.plugins)
        past.store.until = when
        return past

    def expire(self) -> None:
        """Make the next reads look at the disk again. Each call of the Python API starts with this."""
        self.store.expire()
        self.personal = None
        vars(self).pop("_sections", None)
        if "activity" in vars(self):
            self.activity.expire()

    def collections(self) -> list[Collection[Any]]:
        return [collection for plugin in self.plugins() for collection in plugin.collections]

    def lock_seconds(self) -> float:
        return self.settings(StoreSettings).lock_seconds if self.lock_timeout is None else self.lock_timeout

    @cached_property
    def _sections(self) -> dict[str, Fields]:
        path = self.root / settings.FILE
        if not path.exists():
            return {}
        text, checked = path.read_bytes(), self.local.read("settings", _CheckedSettings)
        if checked.text != text:
            checked = _CheckedSettings(text, settings.load(path, settings.settings_classes(self.plugins())))
            self.local.write("settings", checked)
        return checked.sections


def open_personal(brain: OpenBrain) -> OpenBrain | None:
    """The user's personal brain, if there is one and it is not this one."""
    root = find.personal_brain()
    if not find.is_brain(root) or brain.root.samefile(root):
        return None
    personal = brain.personal = brain.personal or OpenBrain(Path(root), brain.clock, brain.plugins)
    personal.clock, personal.lock_timeout = brain.clock, brain.lock_timeout
    return personal


def project_of(root: Path) -> Path | None:
    """The folder that the brain serves, as hosts and git name it. A brain that stands alone has none."""
    project = projects.project_of(str(root))
    return Path(project) if project else None


def workplace(root: Path) -> Path:
    """Where the agent works: the brain's project, or for one that stands alone the working directory."""
    return project_of(root) or Path.cwd()


@contextmanager
def recovering(brain: OpenBrain) -> Iterator[None]:
    """Discard the indexes if SQLite finds one damaged within the block, so that the next call succeeds."""
    try:
        yield
    except Exception as error:
        if not database.is_damage(error):
            raise
        brain.discard_caches()
        raise BrainError(
            "An index in local/ was damaged and will be rebuilt. Nothing is lost: try again."
        ) from error


def steps_of(brain: OpenBrain) -> list[Step]:
    """The steps of a tick, in their order."""
    return sorted((step for plugin in brain.plugins() for step in plugin.steps), key=lambda step: step.stage)
