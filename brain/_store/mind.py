"""One open brain, as every concept and flow sees it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from msgspec import Struct

from brain._senses.errors import InputError
from brain._store import database, settings
from brain._store.collection import Collection
from brain._store.local import Local
from brain._store.mutation import Fields
from brain._store.settings import Settings, StoreSettings
from brain._store.store import Store
from brain._store.transaction import Transaction

if TYPE_CHECKING:
    from brain._store.activity import Activity
    from brain._store.offer import Offer

Clock = Callable[[], datetime]
Kind = TypeVar("Kind", bound=Settings)


class _CheckedSettings(Struct):
    """Importing YAML costs as much as the rest of a small command, so it is done once for each edit."""

    text: bytes = b""
    sections: dict[str, Fields] = {}


class Mind:
    def __init__(self, root: Path, clock: Clock, offers: Callable[[], Sequence["Offer"]]) -> None:
        self.root = root
        self.clock = clock
        self.offers = offers
        self.patience: float | None = None  # Seconds to wait for a lock, if not as the settings say.
        self.clock_is_held = False  # See `clock_jumps`.
        self.store = Store(root, self.now, self.collections, self.lock_seconds)
        self.local = Local(root, lambda: self.dry)

    def now(self) -> datetime:
        """In UTC and whole seconds, as the files hold it."""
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
        return msgspec.convert(self._sections.get(kind.section, {}), kind)

    def database(self, name: str) -> Path | None:
        """Where `database.connect` keeps a cache of this name: nowhere, if the brain cannot be written."""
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
        return self.activity.days(since) | self.store.index().days_asked(since)

    @contextmanager
    def acting_as(self, actor: str) -> Iterator[None]:
        """Sign the block's mutations: `user` unless it is `tick`, `hook`, `agent`, `run` or a judge."""
        before, self.store.actor = self.store.actor, actor
        try:
            yield
        finally:
            self.store.actor = before

    def as_of(self, when: datetime) -> "Mind":
        """The brain as the log had it at that time. It can only be read."""
        self.store.index()  # Hand edits up to now belong in the log first.
        past = Mind(self.root, lambda: when, self.offers)
        past.store.until = when
        return past

    def expire(self) -> None:
        """Make the next reads look at the disk again. Each call of the Python API starts with this."""
        self.store.expire()
        vars(self).pop("_sections", None)
        if "activity" in vars(self):
            self.activity.expire()

    def collections(self) -> list[Collection[Any]]:
        return [collection for offer in self.offers() for collection in offer.collections]

    def lock_seconds(self) -> float:
        return self.settings(StoreSettings).lock_seconds if self.patience is None else self.patience

    @cached_property
    def _sections(self) -> dict[str, Fields]:
        path = self.root / settings.FILE
        if not path.exists():
            return {}
        text, checked = path.read_bytes(), self.local.read("settings", _CheckedSettings)
        if checked.text != text:
            checked = _CheckedSettings(text, settings.load(path, settings.kinds_of(self.offers())))
            self.local.write("settings", checked)
        return checked.sections
