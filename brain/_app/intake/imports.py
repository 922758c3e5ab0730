"""Streaming event files and hosts' transcripts into the activity."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path
from typing import IO

from msgspec import Struct

from brain._app.intake.transcripts import project_transcripts
from brain._core.brain import OpenBrain
from brain._core.json_records import Records
from brain._senses import events, hosts, system
from brain._senses.errors import InputError
from brain._store.mutation import Fields

_HEAD = 20  # Records read to tell the format.


class Imported(Struct):
    """What one file gave."""

    path: str
    format: str = "events"
    events: int = 0
    failures: int = 0
    new: int = 0
    skipped: list[int] = []  # The numbers of damaged lines.


def import_paths(
    brain: OpenBrain, paths: Iterable[str | Path], progress: Callable[[int, int], object] | None = None
) -> list[Imported]:
    """Import files and folders of events, or with no path this project's transcripts.

    `progress` gets the bytes read and the bytes in all.
    """
    given = [*map(str, paths)]
    sources = _sources(given or project_transcripts(brain))
    total, done = sum(Path(name).stat().st_size for name in sources if name != "-"), 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        if progress:
            progress(done, total)

    results = []
    for name, named in sources.items():
        result, records = Imported(name), Records(name, advance)
        with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as file:
            found = _events(file, records, result, brain.clock().astimezone(UTC))
            result.new = brain.activity.add(found if given else map(_on_this_system, found))
        result.skipped = records.skipped
        if result.events or result.format != "events" or (named and not records.problems):
            records.report()
            results.append(result)
        elif named:
            raise InputError(
                f"{name} holds no events: {records.problems[0]}.\n"
                "It should be JSONL in UTF-8: events, or a transcript of a known host."
            )
    return results


def _on_this_system(event: Fields) -> Fields:
    """An event of a transcript that was found here, so that its lessons are not told on other systems."""
    return event | {"os": event.get("os") or system.this_system()} if event["kind"] == "command" else event


def _sources(paths: list[str]) -> dict[str, bool]:
    """Each file, and whether the user named it. In a folder, files of other kinds are passed over."""
    sources: dict[str, bool] = {}
    for name in paths:
        if name == "-" or (Path(name).exists() and not Path(name).is_dir()):
            sources[name] = True
        elif Path(name).is_dir():
            found = (
                path
                for path in Path(name).rglob("*")
                if path.suffix.lower() in (".jsonl", ".ndjson", ".json")
            )
            sources |= {str(path): False for path in sorted(found) if path.is_file()}
        else:
            raise InputError(f"There is no file or folder {name}.")
    return sources


def _events(file: IO[bytes], records: Records, result: Imported, now: datetime) -> Iterator[Fields]:
    stream = records.read(file)
    head = list(islice(stream, _HEAD))
    path = "" if result.path == "-" else result.path
    if reader := hosts.transcript_reader([record for _, record in head], path):
        result.format = reader.host
    for position, (number, record) in enumerate(chain(head, stream)):
        for raw in reader.read(record) if reader else [record]:
            if not (raw.get("id") or raw.get("ts")):
                raw["id"] = events.digest(raw, position)  # The time of the import must not decide the id.
            try:
                event = events.clean(raw, now)
            except InputError as error:
                records.skip(number, str(error))
            else:
                result.events += 1
                result.failures += event.get("ok") is False
                yield event
