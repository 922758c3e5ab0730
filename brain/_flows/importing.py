"""Streaming event files and hosts' transcripts into the activity."""

import json
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from datetime import UTC
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import orjson
from msgspec import Struct

from brain._senses import events, hosts
from brain._senses.errors import BrainWarning, InputError
from brain._store.mind import Mind
from brain._store.mutation import Fields

LINE_LIMIT = 16 * 2**20
REPORTED = 10  # Damaged lines named for each file.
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
    mind: Mind, paths: Iterable[str | Path], progress: Callable[[int, int], object] | None = None
) -> list[Imported]:
    """With no path, this project's transcripts. `progress` gets the bytes read and the bytes in all."""
    sources = _sources([*map(str, paths)] or hosts.project_transcripts(str(mind.root.parent)))
    total, done = sum(Path(name).stat().st_size for name in sources if name != "-"), 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        if progress:
            progress(done, total)

    results = []
    for name, named in sources.items():
        with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as file:
            reading = _Reading(mind, Imported(name), advance)
            reading.result.new = mind.activity.add(reading.events(file))
        if reading.result.events or reading.result.format != "events" or (named and not reading.problems):
            reading.report()
            results.append(reading.result)
        elif named:
            raise InputError(
                f"{name} holds no events: {reading.problems[0]}.\n"
                "It should be JSONL in UTF-8: events, or a transcript of a known host."
            )
    return results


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


class _Reading:
    def __init__(self, mind: Mind, result: Imported, advance: Callable[[int], None]) -> None:
        self.result, self._advance = result, advance
        self.problems: list[str] = []
        self._now = mind.clock().astimezone(UTC)

    def events(self, file: IO[bytes]) -> Iterator[Fields]:
        records = self._records(file)
        head = list(islice(records, _HEAD))
        path = "" if self.result.path == "-" else self.result.path
        if reader := hosts.transcript_reader([record for _, record in head], path):
            self.result.format = reader.host
        for position, (number, record) in enumerate(chain(head, records)):
            for raw in reader.read(record) if reader else [record]:
                if not (raw.get("id") or raw.get("ts")):
                    raw["id"] = events.digest(raw, position)  # The time of the import must not decide the id.
                try:
                    event = events.clean(raw, self._now)
                except InputError as error:
                    self._skip(number, str(error).rstrip("."))
                else:
                    self.result.events += 1
                    self.result.failures += event.get("ok") is False
                    yield event

    def report(self) -> None:
        unnamed = len(self.result.skipped) - len(self.problems)
        for problem in self.problems + [f"{unnamed} more lines are damaged"] * bool(unnamed):
            warnings.warn(f"{self.result.path}, {problem}; skipped.", BrainWarning, stacklevel=1)

    def _records(self, file: IO[bytes]) -> Iterator[tuple[int, Fields]]:
        for number, line in self._lines(file):
            try:
                value = _parse(line)
            except (ValueError, RecursionError) as error:
                self._skip(
                    number + getattr(error, "lineno", 1) - 1, f"not JSON ({getattr(error, 'msg', error)})"
                )
                continue
            for record in value if isinstance(value, list) else [value]:
                if isinstance(record, dict):
                    yield number, record
                else:
                    self._skip(number, "not a JSON object")

    def _lines(self, file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
        started = False
        for number, line in enumerate(iter(lambda: file.readline(LINE_LIMIT), b""), 1):
            if not started and line.strip(b"\xef\xbb\xbf \t\r\n") in (b"{", b"["):
                line += file.read(LINE_LIMIT)  # One indented document, not a record a line.
            self._advance(len(line))
            if len(line) >= LINE_LIMIT:
                self._skip(number, f"longer than {LINE_LIMIT // 2**20} MB")
                while not line.endswith(b"\n") and (line := file.readline(LINE_LIMIT)):
                    self._advance(len(line))
            elif line.strip(b"\xef\xbb\xbf \t\r\n"):
                started = True
                yield number, line.rstrip()

    def _skip(self, number: int, why: str) -> None:
        self.result.skipped.append(number)
        if len(self.problems) < REPORTED:
            self.problems.append(f"line {number}: {why}")


def _parse(line: bytes) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        return json.loads(line.decode("utf-8-sig"))  # Hosts cut strings in the middle of a surrogate pair.
