"""Reading and writing a collection's state files."""

import os
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from brain._senses import files
from brain._store.collection import Collection
from brain._store.index import Index
from brain._store.layout import ROSTER, Document, roster_digest
from brain._store.mutation import Fields


class _Header(Struct):
    id: str


# What stands at the top of a state file beside its items, such as brainmd's `description`.
HEADERS = Collection(name="files", noun="file", type=_Header, routine=("adopt",))


def read(root: Path, collection: Collection[Any], name: str) -> list[Document]:
    """The file's content: nothing if it is missing or empty, and each side if it has conflict markers."""
    assert collection.layout
    path = root / name
    if files.leads_outside(path, root):
        raise ValueError("it is a link to a place outside the brain")  # Git can bring one in.
    text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    return [collection.layout.parse(side) for side in _sides(text) if side.strip()]


def _sides(text: str) -> list[str]:
    if not (text.startswith("<<<<<<<") or "\n<<<<<<<" in text):
        return [text]
    ours: list[str] = []
    theirs: list[str] = []
    takers = {"<<<<<<<": [ours], "|||||||": [], "=======": [theirs], ">>>>>>>": [ours, theirs]}
    taking = takers[">>>>>>>"]
    for line in text.split("\n"):
        if line[:7] in takers:
            taking = takers[line[:7]]
        for side in (ours, theirs):
            # Skipped lines stay as blanks, so that an error names the right line.
            side.append(line if line[:7] not in takers and any(side is each for each in taking) else "")
    return ["\n".join(ours), "\n".join(theirs)]


def logged_items(index: Index, collection: Collection[Any], name: str) -> dict[str, Fields]:
    """What the log says that the file should hold, by id."""
    array = index.items(collection.name, collection.finished, among=name == collection.archive)
    return {item["id"]: item for item in msgspec.json.decode(array)}


def rendered(index: Index, collection: Collection[Any], name: str) -> bytes:
    """The content that the log gives a state file."""
    layout = collection.layout
    assert layout
    texts = index.texts(
        collection.name,
        collection.finished,
        among=name == collection.archive,
        render=lambda item: layout.render_item(collection.arrange(item)),
    )
    header = index.item((HEADERS.name, name)) or {}
    rest = {key: header[key] for key in sorted(header.keys() - HEADERS.kept_keys)}
    return layout.render(rest | {ROSTER: f"{roster_digest(texts):012x}"}, texts).encode()


def write(root: Path, index: Index, collection: Collection[Any], name: str) -> None:
    """Bring the file in line with the log, unless a person saved it since it was read."""
    path, stamp, wanted = root / name, index.stamps().get(name, ""), rendered(index, collection, name)
    if files.stamp(path) != stamp or files.leads_outside(path, root):
        index.restamp(name, "unread")
    elif path.read_bytes() != wanted if stamp else logged_items(index, collection, name):
        files.replace(path, wanted)
        # The file system's clock is coarse. Backdating makes even an immediate edit change the stamp.
        written = path.stat()
        os.utime(path, ns=(written.st_atime_ns, written.st_mtime_ns - 1))
        index.restamp(name, files.stamp(path))
