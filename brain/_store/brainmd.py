"""brainmd's own log files. They are shown, and never changed or replayed."""

import json
from collections.abc import Iterator
from pathlib import Path

from brain._senses import clock
from brain._senses.errors import warn
from brain._store import log
from brain._store.mutation import Mutation


def mutations(root: Path, collection: str) -> Iterator[Mutation]:
    """The entries of brainmd's log, as mutations.

    Version 0.1 wrote a JSON file for each entry, and 0.2 a JSONL file for each day.
    """
    folder = root / log.FOLDER
    for path in sorted([*folder.glob("*.json"), *folder.glob("????-??-??.jsonl")]):
        content = path.read_bytes()
        for number, text in enumerate([content] if path.suffix == ".json" else content.splitlines(), 1):
            try:
                yield from [_mutation(text, collection)] if text.strip() else []
            except (ValueError, KeyError, TypeError):
                warn(f"{path}, entry {number}, cannot be read.")


def _mutation(text: bytes, collection: str) -> Mutation:
    entry = json.loads(text)
    timestamp = clock.parse(str(entry["timestamp"]), "timestamp")
    moved = f"{entry['from']:.2f} → {entry['to']:.2f}" if "from" in entry and "to" in entry else ""
    return Mutation(
        v=0,
        prev=None,
        seq=0,
        batch=("", 1, 1),
        timestamp=timestamp,
        actor="brainmd",
        type=str(entry["type"]),
        collection=collection,
        target=str(entry.get("target", "")),
        reason=", ".join(filter(None, [moved, str(entry.get("reason", ""))])),
    )
