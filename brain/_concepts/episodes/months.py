"""The files that hold the episodes' text, one for each month. The log decides which lines count."""

import os
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import msgspec

from brain._concepts.episodes.model import EPISODES, FOLDER, Episode
from brain._senses import files
from brain._store import arrivals, database
from brain._store.mind import Mind


class _Named(msgspec.Struct):
    id: str


def stamps(root: Path) -> dict[str, str]:
    names = os.listdir(root / FOLDER) if (root / FOLDER).is_dir() else []
    paths = (root / FOLDER / name for name in sorted(names) if name.endswith(".jsonl"))
    return {path.name: database.stamp(path) for path in paths if path.is_file() and not path.is_symlink()}


def lines(root: Path, name: str) -> Iterator[tuple[int, bytes]]:
    """The lines of one file that are not blank, with their numbers."""
    with (root / FOLDER / name).open("rb") as file:
        for number, line in enumerate(file, 1):
            if content := line.removeprefix(BOM_UTF8).strip():
                yield number, content


def append(root: Path, episodes: Iterable[Episode]) -> None:
    by_month = defaultdict(list)
    for episode in episodes:
        by_month[episode.ts.isoformat()[:7]].append(msgspec.json.encode(episode) + b"\n")
    for month, encoded in by_month.items():
        files.append_lines(root / FOLDER / f"{month}.jsonl", b"".join(encoded), durable=True)


def scrub(mind: Mind) -> bool:
    """Remove the lines of forgotten episodes, which a merge or a checkout can bring back at any time.

    Returns whether anything was forgotten, or any line removed, since the last call.
    """
    if mind.dry:
        return False
    with arrivals.unread(mind, EPISODES, "episodes-followed") as changed:
        seen, found = mind.local.read("episodes-scrubbed", dict[str, str]), stamps(mind.root)
        if not changed and seen == found:
            return False
        forgotten = _forgotten(mind)
        newly_forgotten = not forgotten.isdisjoint(changed)
        suspect = [name for name in found if newly_forgotten or found[name] != seen.get(name)]
        removed = [name for name in suspect if forgotten and _remove(mind, name)]
        mind.local.write("episodes-scrubbed", found)
    return newly_forgotten or bool(removed)


def _forgotten(mind: Mind) -> set[str]:
    return {entry.id for entry in mind.store.items(EPISODES, finished=True) if entry.state == "forgotten"}


def _remove(mind: Mind, name: str) -> bool:
    with mind.store.locked():
        forgotten = _forgotten(mind)
        before = [line for _, line in lines(mind.root, name)]
        after = [line for line in before if not _belongs_to(line, forgotten)]
        if len(after) < len(before):
            # An emptied file stays: git cannot merge a deletion with another clone's new lines.
            files.replace(mind.root / FOLDER / name, b"".join(line + b"\n" for line in after))
    return len(after) < len(before)


def _belongs_to(line: bytes, ids: Collection[str]) -> bool:
    try:
        return msgspec.json.decode(line, type=_Named).id in ids
    except (msgspec.DecodeError, UnicodeDecodeError):
        return any(line.startswith(b'{"id":%s' % msgspec.json.encode(id)) for id in ids)  # Torn by a crash.
