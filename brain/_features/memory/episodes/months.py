"""The files that hold the episodes' text, one for each month. The log decides which lines count."""

import os
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import msgspec

from brain._core import feed
from brain._core.brain import OpenBrain
from brain._features.memory.model import EPISODES, FOLDER, Episode
from brain._senses import files


class _Named(msgspec.Struct):
    id: str


def stamps(root: Path) -> dict[str, str]:
    """The stamp of each month's file, by name."""
    names = os.listdir(root / FOLDER) if (root / FOLDER).is_dir() else []
    paths = (root / FOLDER / name for name in sorted(names) if name.endswith(".jsonl"))
    return {path.name: files.stamp(path) for path in paths if path.is_file() and not path.is_symlink()}


def lines(root: Path, name: str) -> Iterator[tuple[int, bytes]]:
    """The lines of one file that are not blank, with their numbers."""
    with (root / FOLDER / name).open("rb") as file:
        for number, line in enumerate(file, 1):
            if content := line.removeprefix(BOM_UTF8).strip():
                yield number, content


def append(root: Path, episodes: Iterable[Episode]) -> None:
    """Append each episode to the file of the month in which it happened."""
    by_month = defaultdict(list)
    for episode in episodes:
        by_month[episode.ts.isoformat()[:7]].append(msgspec.json.encode(episode) + b"\n")
    for month, encoded in by_month.items():
        files.append_lines(root / FOLDER / f"{month}.jsonl", b"".join(encoded), durable=True)


def scrub(brain: OpenBrain) -> bool:
    """Remove the lines of forgotten episodes, which a merge or a checkout can bring back at any time.

    Returns whether anything was forgotten, or any line removed, since the last call.
    """
    if brain.dry:
        return False
    with feed.unread(brain, EPISODES, "episodes-followed") as changed:
        seen, found = brain.local.read("episodes-scrubbed", dict[str, str]), stamps(brain.root)
        if not changed and seen == found:
            return False
        forgotten = _forgotten(brain)
        newly_forgotten = not forgotten.isdisjoint(changed)
        suspect = [name for name in found if newly_forgotten or found[name] != seen.get(name)]
        removed = [name for name in suspect if forgotten and _remove(brain, name)]
        brain.local.write("episodes-scrubbed", found)
    return newly_forgotten or bool(removed)


def _forgotten(brain: OpenBrain) -> set[str]:
    return {entry.id for entry in brain.store.items(EPISODES, finished=True) if entry.state == "forgotten"}


def _remove(brain: OpenBrain, name: str) -> bool:
    with brain.store.locked():
        forgotten = _forgotten(brain)
        before = [line for _, line in lines(brain.root, name)]
        after = [line for line in before if not _belongs_to(line, forgotten)]
        if len(after) < len(before):
            # An emptied file stays: git cannot merge a deletion with another clone's new lines.
            files.replace(brain.root / FOLDER / name, b"".join(line + b"\n" for line in after))
    return len(after) < len(before)


def _belongs_to(line: bytes, ids: Collection[str]) -> bool:
    try:
        return msgspec.json.decode(line, type=_Named).id in ids
    except (msgspec.DecodeError, UnicodeDecodeError):
        return any(line.startswith(b'{"id":%s' % msgspec.json.encode(id)) for id in ids)  # Torn by a crash.
