"""Telling a person's edits from a stale file, and logging the edits."""

import warnings
from pathlib import Path
from typing import Any

from msgspec import Struct

from brain._senses import files
from brain._senses.errors import BrainWarning
from brain._senses.secrets.mask import mask
from brain._senses.text import one_line
from brain._store.collection import Collection, plain
from brain._store.index import Index
from brain._store.layout import ROSTER, Document, inline, roster_digest, roster_gap
from brain._store.merge import STALE
from brain._store.mutation import Fields
from brain._store.statefiles import HEADERS, logged_items, read
from brain._store.transaction import Transaction

NAMED = 4  # Overwritten values in one warning.


class OverruledWarning(BrainWarning):
    """A state file said something that the log does not."""


def log_hand_edits(tx: Transaction, index: Index, root: Path, collection: Collection[Any]) -> str | None:
    """Log the edits in a collection's changed files. If a file cannot be read, returns what is wrong."""
    stamps = index.stamps()
    tx.may_decide = True  # The files are the user's, whichever process is the first to see them changed.
    for name in collection.files:
        if (stamp := files.stamp(root / name)) == stamps.get(name):
            continue
        tx.files |= dict.fromkeys(collection.files, collection)
        reconciler = _Reconciler(tx, index, collection, name)
        try:
            reconciler.reconcile(read(root, collection, name))
        except (ValueError, RecursionError) as error:
            index.restamp(name, "broken")
            return f"{root / name}: {error}.\nFix it, or delete it to have it rebuilt from the log."
        index.restamp(name, stamp)
        if said := reconciler.overwritten:
            more = f"; and {len(said) - NAMED} more" if len(said) > NAMED else ""
            message = f"{name} was put right from the log: {'; '.join(said[:NAMED])}{more}."
            warnings.warn(message, OverruledWarning, stacklevel=1)
    return None


class _Reconciler(Struct):
    """Compares one state file with the log."""

    tx: Transaction
    index: Index
    collection: Collection[Any]
    file: str
    overwritten: list[str] = []  # What the file said that the log overrules.

    def reconcile(self, sides: list[Document]) -> None:
        logged = logged_items(self.index, self.collection, self.file)
        missing = logged.keys() - {item["id"] for side in sides for item in side.items}
        for side in sides:
            self._header(side.rest)
            if self.file == self.collection.file:
                self._deletions(side, missing)
            for item in side.items:
                if item != logged.get(item["id"]):
                    self._item(plain(item), conflicted=len(sides) > 1, adopted=ROSTER not in side.rest)

    def _item(self, found: Fields, *, conflicted: bool, adopted: bool) -> None:
        id = found["id"]
        logged = self.index.item((self.collection.name, id))
        if logged is None:
            self._create(found, "adopt" if adopted else "edit")
            return
        differing = {key: value for key, value in found.items() if logged.get(key) != value}
        edits = {key: value for key, value in differing.items() if key not in self.collection.kept_keys}
        removed = []
        if found.get("rev") == logged.get("rev", "") and not conflicted:
            removed = sorted(logged.keys() - found.keys() - self.collection.kept_keys)
        else:
            edits = self._never_given(self.collection, id, edits)
        if edits or removed:
            said = [
                f"{key} {_brief(logged.get(key))} → {_brief(edits.get(key))}" for key in (*edits, *removed)
            ]
            reason = f"edited by hand: {', '.join(said)}"
            self.tx.write(self.collection, id, "edit", reason, set=edits or None, unset=removed or None)
        # A merge can only guess at the counts, and nobody needs to hear that they were put right.
        unremarkable = self.collection.kept_keys if conflicted or found.get("rev") == STALE else {"rev"}
        self.overwritten += [
            f"{id} {key} {_brief(value)} → {_brief(logged.get(key))}"
            for key, value in differing.items()
            if key not in edits and key not in unremarkable
        ]

    def _create(self, found: Fields, type: str) -> None:
        id, copied = found.pop("id"), found.pop("rev", None)
        if copied:
            # Its counts belong to another item, or to mutations that may still arrive and count again.
            counted = [
                k for k, v in found.items() if k in self.collection.kept_keys and isinstance(v, int | list)
            ]
            self.overwritten += [f"{id} {key} {_brief(found.pop(key))} → none" for key in counted]
        fields = self.collection.adopt(found)
        if self.file == self.collection.archive and fields.get("state") not in self.collection.finished:
            fields["state"] = self.collection.dropped
        self.tx.write(self.collection, id, type, f"found in {self.file}", create=fields)

    def _deletions(self, side: Document, missing: set[str]) -> None:
        if not missing:
            return
        written = (item["id"] for item in side.items if "rev" in item and self._was_logged(item["id"]))
        gap = roster_gap(side, written)
        deleted = (
            missing if gap == roster_digest(missing) else {id for id in missing if gap == roster_digest([id])}
        )
        for id in sorted(deleted):
            self.tx.write(
                self.collection, id, "edit", "deleted by hand", set={"state": self.collection.dropped}
            )
        self.overwritten += [f"{id} was missing" for id in sorted(missing - deleted)]

    def _header(self, rest: Fields) -> None:
        fields = {key: value for key, value in plain(rest).items() if key not in (ROSTER, "id", "rev")}
        if new := self._never_given(HEADERS, self.file, fields):
            self.tx.write(HEADERS, self.file, "adopt", "fields beside the items", create={}, set=new)

    def _never_given(self, collection: Collection[Any], id: str, fields: Fields) -> Fields:
        """The fields whose values the log never held for this item.

        A stale file only holds values that the log once gave. Any other value is somebody's edit.
        """
        history = self.index.mutations(collection=collection.name, target=id) if fields else []
        given = [part for mutation in history for part in (mutation.create, mutation.set) if part]
        return {
            key: value
            for key, value in fields.items()
            if not any(key in part and part[key] == value for part in given)
        }

    def _was_logged(self, id: str) -> bool:
        return "rev" in (self.index.item((self.collection.name, mask(id))) or {})


def _brief(value: Any) -> str:
    return "none" if value is None else one_line(inline(value), 40)
