"""Checking the log's hashes, and that the log replays to the files."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from brain._store import database, log, staging, statefiles
from brain._store.collection import Collection
from brain._store.index import ARCHIVED, Index
from brain._store.log_reader import LostLogError, update_from_log
from brain._store.store import Store


class Verdict(Struct):
    """The result of verifying a brain: what was checked, and what is wrong."""

    ok: bool = True
    mutations: int = 0
    items: int = 0
    problems: list[str] = []
    warnings: list[str] = []


def verify(store: Store) -> Verdict:
    """Check every log line's hash and, if all match, that the log replays to the state files."""
    verdict = Verdict()
    if staging.is_staged(store.root):
        store.index()  # Half of the log may be from before a redaction.
    _check_log(store, verdict)
    if not verdict.problems:  # Catching up would rewrite the files to match a damaged log.
        try:
            _check_files(store, verdict)
        except LostLogError as error:
            verdict.problems.append(str(error))
    if unfinished := staging.unfinished(store.root):
        verdict.problems.append(unfinished)
    verdict.ok = not verdict.problems
    return verdict


def _check_files(store: Store, verdict: Verdict) -> None:
    with store.locked():
        fresh = Index(None)
        with database.atomic(fresh.db):
            update_from_log(fresh, store.root)
        for collection in store.collections():
            if problem := store.broken.get(collection.name):
                verdict.problems.append(problem)
            else:
                verdict.problems += _differences(store, fresh, collection)
        verdict.items = len(fresh.ids(""))


def _check_log(store: Store, verdict: Verdict) -> None:
    seen: set[str] = set()
    follows: dict[str, str] = {}
    versions: dict[object, str] = {}
    doubled = ""
    for name in log.names(store.root):
        for line in log.read(store.root / name):
            place = f"{name}, line {line.number}"
            if line.altered:
                verdict.problems.append(f"{place}: does not match its hash. Restore the line from git.")
            elif line.mutation is None:
                verdict.warnings.append(f"{place}: torn, as by a crash, and skipped.")
            else:
                seen.add(line.mutation.id)
                first = versions.setdefault((line.mutation.batch, line.mutation.seq), line.mutation.id)
                if first != line.mutation.id:
                    doubled = doubled or place
                if line.mutation.prev and line.mutation.prev not in seen:
                    follows[place] = line.mutation.prev
    if doubled:
        verdict.problems.append(
            f"{doubled}: the log has this entry twice, as after merging a copy from before a redaction. "
            "Run `brain redact` with that text again."
        )
    verdict.mutations = len(seen)
    verdict.warnings += [
        f"{place}: the entry before it is missing." for place, id in follows.items() if id not in seen
    ]


def _differences(store: Store, fresh: Index, collection: Collection[Any]) -> Iterator[str]:
    for name in collection.files:
        logged = statefiles.logged_items(fresh, collection, name)
        try:
            sides = statefiles.read(store.root, collection, name)
        except ValueError as error:
            yield f"{name}: {error}."
            continue
        found = {item["id"]: item for side in sides for item in side.items}
        # A full archive leaves its oldest items to the log.
        is_full = name == collection.archive and len(found) >= ARCHIVED
        for id in sorted({*found} if is_full else {*logged, *found}):
            if logged.get(id) != found.get(id):
                yield f"{name}: {id} differs from the log. Run `brain rebuild`."
