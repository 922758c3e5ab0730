"""Taking texts, files and transcripts into memory."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import BufferedReader, RawIOBase
from itertools import islice
from pathlib import Path
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._core.json_records import Records
from brain._features.memory.episodes import index, storage
from brain._features.memory.model import Draft, Episode
from brain._senses.errors import BrainError, InputError, warn
from brain._senses.hosts.blocks import without_export
from brain._text.embeddings import embedder, fall_back

_BATCH = 2_000  # Episodes to a transaction: others get the lock in between.


class Remembered(Struct):
    """The ids of the episodes that were handed in, by what became of them."""

    added: list[str] = []
    changed: list[str] = []
    unchanged: list[str] = []
    forgotten: list[str] = []  # These stay forgotten.


def remember(brain: OpenBrain, incoming: Iterable[Episode], *, revive: bool = False) -> Remembered:
    """Store episodes in batches, and index them. With `revive`, forgotten ones are stored again."""
    result, stream, refused = Remembered(), iter(incoming), storage.forgotten_texts(brain)
    while batch := list(islice(stream, _BATCH)):
        for kept in storage.keep_reimported(brain, batch, refused, revive=revive):
            getattr(result, kept.outcome).append(kept.id)
    if not brain.dry:
        _index(brain, result.changed)
    return result


def from_records(brain: OpenBrain, records: Iterable[Mapping[str, object]]) -> list[Episode]:
    """The episodes for these dicts. Raises InputError if any is invalid."""
    from brain._features.memory.sources.records import draft_of

    prepared, now = [], brain.now()
    for number, record in enumerate(records, 1):
        try:
            prepared.append(storage.prepare(draft_of(record), now))
        except InputError as error:
            raise InputError(f"Episode {number}: {str(error).rstrip('.')}. Nothing was kept.") from None
    return prepared


def from_paths(brain: OpenBrain, paths: Sequence[str | Path], shared: Draft) -> Iterator[Episode]:
    """The episodes in files and folders, or in standard input for `-`. `shared` fills in their fields."""
    from brain._features.memory import sources

    if missing := [path for path in paths if path != "-" and not Path(path).exists()]:
        raise InputError(f"There is no file or folder {missing[0]}.")
    for path in paths:
        if path == "-":
            yield from _from_file(brain, BufferedReader(cast("RawIOBase", sys.stdin.buffer)), "", shared)
        elif not Path(path).is_dir():
            yield from _from_path(brain, Path(path), shared)
        else:
            for found in sources.files_in(Path(path)):
                try:
                    if not found.resolve().is_relative_to(brain.root.resolve()):
                        yield from _from_path(brain, found, shared)
                except (InputError, OSError) as error:
                    warn(f"Passed over: {error}")


def from_transcripts(brain: OpenBrain, shared: Draft) -> Iterator[Episode]:
    """The messages in the activity. Each keeps its event's id."""
    now = brain.now()
    for events, _ in brain.activity.after(0):
        for event in events:
            if event.kind == "message" and event.text.strip():
                draft = Draft(
                    id=event.id,
                    text=event.text,
                    ts=event.ts,
                    session=event.session,
                    speaker=event.speaker,
                    agent=event.agent,
                    source=event.source,
                )
                yield storage.prepare(_filled(draft, shared), now)


def _from_path(brain: OpenBrain, path: Path, shared: Draft) -> Iterator[Episode]:
    # Relative to the project where it can be, so that every clone gives a note the same id.
    whole, project = path.resolve(), brain.root.resolve().parent
    source = (whole.relative_to(project) if whole.is_relative_to(project) else whole).as_posix()
    with path.open("rb") as file:
        yield from _from_file(brain, file, storage.field(source) if path.is_file() else "", shared)


def _from_file(brain: OpenBrain, file: BufferedReader, source: str, shared: Draft) -> Iterator[Episode]:
    from brain._features.memory import sources

    name, now, seen = source or "standard input", brain.now(), False
    records, shared = Records(name), replace(shared, source=shared.source or source)
    try:
        for number, draft in sources.read(file, source, records):
            try:
                episode = storage.prepare(_filled(draft, shared), now)
            except InputError as error:
                records.skip(number, str(error))
                continue
            seen = True
            yield episode
    except InputError as error:
        raise InputError(f"{name} cannot be remembered: {error}.") from None
    if records.problems and not seen:
        raise InputError(f"{name} holds no episodes: {records.problems[0]}.")
    records.report()


def _filled(draft: Draft, shared: Draft) -> Draft:
    return replace(
        draft,
        text=without_export(draft.text),
        ts=draft.ts or shared.ts,
        session=draft.session or shared.session,
        speaker=draft.speaker or shared.speaker,
        source=draft.source or shared.source,
        given_labels=shared.labels,
    )


def _index(brain: OpenBrain, changed: Sequence[str]) -> None:
    """Index now, so that the next question need not wait."""
    with index.opened(brain) as db:
        if clashes := [
            id for id in changed if len({each.source for each in index.versions(db, id)[-2:]}) > 1
        ]:
            message = (
                f"{len(clashes)} changed episodes, such as {clashes[0]}, took the place of one from another "
                "source. If they are different episodes, give them different ids."
            )
            warn(message)
        if model := embedder(brain):
            from brain._features.memory.episodes import vectors

            try:
                vectors.embed(db, model)
            except BrainError as error:
                fall_back(error)
