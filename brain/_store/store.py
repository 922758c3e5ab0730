"""The one write path, and reads that are always up to date with the log and the files."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from brain._senses import files
from brain._senses.errors import BrainError, InputError, warn
from brain._store import database, lock, log, staging, statefiles
from brain._store.collection import Collection, Item
from brain._store.index import Index
from brain._store.mutation import Mutation
from brain._store.transaction import Transaction


class Store:
    """Reads items from the index, and writes changes to the log and then to the state files."""

    def __init__(
        self,
        root: Path,
        now: Callable[[], datetime],
        collections: Callable[[], Sequence[Collection[Any]]],
        lock_timeout: Callable[[], float],
    ) -> None:
        self.root = root
        self.actor = "user"
        self.in_dry_run = False
        self.until: datetime | None = None  # Set to read the log as it stood at that time.
        self.broken: dict[str, str] = {}  # Why each collection whose file does not parse cannot be written.
        self.collections = collections  # Loading every feature is left until some file has changed.
        self._now, self._lock_timeout = now, lock_timeout
        self._writable = os.access(root, os.W_OK)
        self._write_error = ""  # Why the disk has stopped taking writes during this call.
        self._fresh = self._locked = False
        self._tx: Transaction | None = None
        # Many steps of a tick read the same items. They hold until the index is written or looked at anew.
        self._decoded: dict[object, tuple[int, list[Any]]] = {}
        self._watchers: list[list[Mutation]] = []

    @property
    def read_only(self) -> bool:
        """Whether the brain cannot be written. Reads then go through a temporary index."""
        return not self._writable or self.until is not None or bool(self._write_error)

    @property
    def dry(self) -> bool:
        """Whether changes reach the index alone, and only for a while."""
        return self.in_dry_run or self.read_only

    # Reading

    def get(self, collection: Collection[Item], id: str) -> Item | None:
        item = self.index().item((collection.name, id))
        return None if item is None else collection.decode(item)

    def find(self, collection: Collection[Item], prefix: str) -> Item:
        """The item that a user means by an id, or by the start of one."""
        if item := self.get(collection, prefix):
            return item
        ids = [id for _, id in self.index().ids(prefix, collection.name)] if prefix else []
        if len(ids) == 1:
            return self.find(collection, ids[0])
        if ids:
            raise InputError(f"{prefix!r} could mean {' or '.join(ids[:4])}. Give more of the id.")
        raise InputError(f"There is no {collection.noun} {prefix[:80]!r}.")

    def items(
        self, collection: Collection[Item], *, finished: bool = False, since: datetime | None = None
    ) -> list[Item]:
        """The live items, or the finished ones, by id. With `since`, those changed from then on."""
        index, key = self.index(), (collection.name, finished, since)
        if self._decoded.get(key, (-1,))[0] != index.db.total_changes:
            array = index.items(collection.name, collection.finished, among=finished, since=since)
            self._decoded[key] = (index.db.total_changes, collection.decode_all(array))
        return list(self._decoded[key][1])

    def everything(self, collection: Collection[Item]) -> list[Item]:
        """The live items and then the finished ones, which grow with history."""
        return self.items(collection) + self.items(collection, finished=True)

    def mutations(
        self, *, since: datetime | None = None, after: int = 0, **equal: str | None
    ) -> list[Mutation]:
        """In replay order: from a time, after a `seq`, or by collection, target, type, actor or batch."""
        return self.index().mutations(since=since, after=after, **equal)

    def index(self) -> Index:
        """The index, caught up."""
        if not self._fresh:
            if self._is_behind():
                with self._holding_lock():
                    self.catch_up()
            self._fresh = True
        return self._index

    def expire(self) -> None:
        """Make the next read look at the disk again."""
        self._fresh = self._locked
        self._decoded.clear()
        if self._write_error and not self._locked:
            self._write_error = ""
            self.reopen()

    def reopen(self) -> None:
        """Let go of the index. The next read opens one, or builds it."""
        vars(self).pop("_index", None)
        self._fresh = False
        self._decoded.clear()

    # Writing

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """Take the lock, and log the block's changes as one batch.

        A transaction inside another is part of it.
        """
        if self._tx:
            yield self._tx
            return
        self.check_writable()
        with self.locked(), self._batch(self.actor) as tx:
            yield tx

    def check_files_parse(self) -> None:
        if self.broken:
            raise BrainError(next(iter(self.broken.values())))

    def check_writable(self) -> None:
        if self.read_only:
            raise BrainError(self._write_error or f"{self.root} is read-only, so nothing was changed.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writers out, with the index and the files caught up."""
        if self._locked:
            yield
            return
        with self._holding_lock():
            self.catch_up()
            yield

    @contextmanager
    def dry_run_scope(self) -> Iterator[None]:
        """Run the block as a dry run: it sees its own changes, which are then rolled back."""
        before, self.in_dry_run = self.in_dry_run, True
        try:
            with self._holding_lock(), database.atomic(self._index.db, keep=False):
                self.catch_up()
                yield
        finally:
            self.in_dry_run = before
            self.expire()

    @contextmanager
    def collect_mutations(self) -> Iterator[list[Mutation]]:
        """Collect the mutations that the block logs."""
        logged: list[Mutation] = []
        self._watchers.append(logged)
        try:
            yield logged
        finally:
            self._watchers.pop()

    def rebuild(self) -> list[str]:
        """Rebuild the index and the state files from the log. Returns the files that changed."""
        names = [name for collection in self.collections() for name in collection.files]
        before = {name: files.stamp(self.root / name) for name in names}
        self.check_writable()
        with self._holding_lock():
            with database.atomic(self._index.db):
                self._index.clear()
            self.catch_up()
        self.check_files_parse()
        return [name for name, stamp in before.items() if files.stamp(self.root / name) != stamp]

    def catch_up(self) -> None:
        """Read new log lines, log hand edits, and update the state files. The caller holds the lock."""
        self.broken.clear()
        if not self.dry and staging.is_staged(self.root):
            with database.atomic(self._index.db):
                self._index.clear()
            staging.put_in_place(self.root)
        if not self._is_behind():
            return
        from brain._store.edits import log_hand_edits
        from brain._store.log_reader import check_for_deleted_log, update_from_log

        check_for_deleted_log(self._index, self.root, self.collections())
        with self._batch("user") as tx:
            touched = update_from_log(self._index, self.root, self.until)
            for collection in () if self.until else self.collections():
                if collection.name in touched:
                    tx.files |= dict.fromkeys(collection.files, collection)
                if problem := log_hand_edits(tx, self._index, self.root, collection):
                    self.broken[collection.name] = problem
                    warn(problem)

    @cached_property
    def _index(self) -> Index:
        return Index(None if self.read_only else Path(files.local_folder(self.root), "index.sqlite"))

    @contextmanager
    def _holding_lock(self) -> Iterator[None]:
        was_locked = self._locked
        needed = not (was_locked or self.read_only)
        with lock.held(self.root, "lock", self._lock_timeout()) if needed else nullcontext():
            self._locked = True
            self.expire()
            try:
                yield
            finally:
                self._locked = was_locked

    def _is_behind(self) -> bool:
        stamps = self._index.stamps()
        names = {*stamps, *log.names(self.root)}
        if not stamps or staging.is_staged(self.root):
            return True
        return any(files.stamp(f"{self.root}/{name}") != stamps.get(name) for name in names)

    @contextmanager
    def _batch(self, actor: str) -> Iterator[Transaction]:
        tx = self._tx = Transaction(self._index, self._now(), actor, self.broken)
        logged = False
        try:
            with database.atomic(self._index.db):
                yield tx
                logged = self._log(tx)
                self._write_files(tx)
        except BaseException as error:
            self._fresh = False
            self._decoded.clear()
            if not (logged and isinstance(error, OSError | sqlite3.OperationalError)):
                raise
            # Reporting a failure now would make the caller repeat what already counts.
            warn(f"Saved in the log, but the files are behind ({error}). The next command finishes them.")
            self._write_error = f"Nothing more can be written ({error}). Free some space, and try again."
            self.reopen()
        finally:
            self._tx = None
        for watcher in self._watchers:
            watcher += tx.mutations

    def _log(self, tx: Transaction) -> bool:
        if not self.dry:
            for write in tx.before_log:
                write()
        if not tx.mutations:
            return False
        name = "" if self.dry else log.name_for(self.root, tx.now)
        lines = tx.seal(name)
        if name:
            files.append_lines(self.root / name, lines, durable=True)
            self._index.restamp(name, files.stamp(self.root / name), tx.mutations[-1].id)
        return True

    def _write_files(self, tx: Transaction) -> None:
        for name, collection in tx.files.items():
            if not (self.dry or collection.name in self.broken):
                statefiles.write(self.root, self._index, collection, name)
