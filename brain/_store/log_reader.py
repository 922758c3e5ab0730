"""Bringing the index in line with the log's files, reading only those that changed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from brain._senses import files
from brain._senses.errors import BrainError, warn
from brain._senses.text import count
from brain._store import log
from brain._store.collection import Collection
from brain._store.index import Index, Key
from brain._store.mutation import Mutation
from brain._store.replay import replay


def update_from_log(index: Index, root: Path, until: datetime | None = None) -> set[str]:
    """Read the changed log files into the index, and replay the items that they touch.

    Returns the names of those items' collections. Mutations after `until` are left out.
    """
    known = {name: stamp for name, stamp in index.stamps().items() if name.startswith(f"{log.FOLDER}/")}
    touched: set[Key] = set()
    for name in sorted({*known, *log.names(root)}):
        if (stamp := files.stamp(f"{root}/{name}")) != known.get(name):
            touched |= _reread(index, name, _valid_mutations(root, name, until) if stamp else (), stamp)
    if touched:
        touched |= _recheck_partial_batches(index)
    for collection, target in sorted(touched):
        mutations = index.mutations(collection=collection, target=target)
        if (item := replay(mutations)) is None:
            index.remove((collection, target))
        else:
            index.put((collection, target), item, max(mutation.timestamp for mutation in mutations))
    return {collection for collection, _ in touched}


class LostLogError(BrainError):
    """A log file was deleted while the state files that it explains stayed."""


def check_for_deleted_log(index: Index, root: Path, collections: Iterable[Collection[Any]]) -> None:
    """Raise LostLogError if a log file is gone and no state file has changed.

    Git takes a log file away together with what it explains, so one that goes alone was deleted.
    """
    stamps = index.stamps()
    changed = {name for name, stamp in stamps.items() if files.stamp(f"{root}/{name}") != stamp}
    if any(not name.startswith(f"{log.FOLDER}/") for name in changed):
        return
    in_files = {collection.name for collection in collections if collection.files}
    for name in sorted(changed - set(log.names(root))):
        held = index.db.execute("SELECT DISTINCT collection FROM entries WHERE file = ?", (name,))
        if explained := in_files.intersection(collection for (collection,) in held):
            raise LostLogError(
                f"{root / name} is gone, and with it the history of some {min(explained)}.\n"
                "Restore it from git or a backup, or run `brain rebuild` to go on without it."
            )


def _valid_mutations(root: Path, name: str, until: datetime | None) -> Iterator[tuple[Mutation, bytes]]:
    for line in log.read(root / name):
        if line.altered:
            warn(f"{name}, line {line.number}, was altered and is ignored. See `brain verify`.")
        elif line.mutation and (until is None or line.mutation.timestamp <= until):
            yield line.mutation, line.raw


def _reread(index: Index, name: str, lines: Iterable[tuple[Mutation, bytes]], stamp: str) -> set[Key]:
    """Add the file's new lines and drop those that it has lost. Returns the items of both."""
    rows = index.db.execute("SELECT id, rowid, collection, target FROM entries WHERE file = ?", (name,))
    lost = {id: (row, (collection, target)) for id, row, collection, target in rows}
    touched: set[Key] = set()
    seen: dict[str, None] = {}

    def new_lines() -> Iterator[tuple[Mutation, bytes]]:
        for mutation, line in lines:
            if mutation.id not in seen and not lost.pop(mutation.id, None):
                touched.add((mutation.collection, mutation.target))
                yield mutation, line
            seen[mutation.id] = None

    index.insert(name, new_lines())
    if lost:
        warn(f"{name} has lost {count(len(lost), 'mutation')}. If that was not meant, restore it.")
        index.db.executemany("DELETE FROM entries WHERE rowid = ?", [(row,) for row, _ in lost.values()])
    index.db.execute(
        "UPDATE entries SET loose = 1 WHERE file = ?1 AND batch IN (SELECT batch FROM entries "
        "WHERE file = ?1 GROUP BY batch HAVING count(*) < max(parts) OR max(loose))",
        (name,),
    )
    if stamp:
        index.restamp(name, stamp, last_id=next(reversed(seen), None))
    else:
        index.db.execute("DELETE FROM files WHERE name = ?", (name,))
    return touched | {key for _, key in lost.values()}


def _recheck_partial_batches(index: Index) -> set[Key]:
    """Mark which partial batches now count, and return their items.

    A batch counts only when all its parts are there. A merge may have put them in different files.
    """
    found: dict[tuple[str, int], set[int]] = defaultdict(set)
    items = set()
    query = "SELECT batch, parts, part, collection, target FROM entries WHERE loose"
    for batch, parts, part, collection, target in index.db.execute(query):
        found[batch, parts].add(part)
        items.add((collection, target))
    index.db.executemany(
        "UPDATE entries SET counts = ? WHERE loose AND batch = ?",
        [(len(present) >= parts, batch) for (batch, parts), present in found.items()],
    )
    return items
