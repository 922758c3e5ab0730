"""Identity: the user's own text in `identity/`, which opens the briefing."""

import re
from collections.abc import Iterator
from pathlib import Path

from brain._senses import files
from brain._senses.errors import warn
from brain._senses.mask import mask
from brain._senses.text import visible
from brain._store.mind import Mind
from brain._store.offer import Line, Offer, Section

FOLDER = "identity"
FILE_LIMIT = 100_000  # Characters read of each file: many times what a briefing holds.
_SUFFIXES = (".md", ".markdown", ".txt")


def _brief(mind: Mind) -> Iterator[Line]:
    folder = mind.root / FOLDER
    paths = sorted(folder.rglob("*")) if folder.is_dir() else []
    texts = (_read(path, mind.root) for path in paths if _is_text(path))
    items = (item for text in texts for paragraph in _paragraphs(text) for item in _items(paragraph))
    for number, item in enumerate(items):
        yield Line(Section.INSTRUCTIONS, item, "identity", rank=-number)


def _is_text(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and not path.name.startswith(".") and path.is_file()


def _read(path: Path, root: Path) -> str:
    try:
        return mask(visible(files.read_text(path, root, FILE_LIMIT)))
    except ValueError as error:
        warn(f"{path} is left out of the briefing: {error}.")
        return ""


def _paragraphs(text: str) -> Iterator[str]:
    """The briefing takes whole items, so a long file goes in by paragraphs, each with its heading."""
    held: list[str] = []
    fenced = False
    for line in map(str.rstrip, [*text.split("\n"), ""]):
        if line.lstrip().startswith("```"):
            fenced = not fenced
        heading = re.match(r"#{1,6} +(.*)", line)
        if heading and not fenced:
            line = heading[1].rstrip(":") + ":"
        if line or fenced:
            held.append(line)
        elif held and not held[-1].endswith(":"):
            yield "\n".join(held)
            held = []
    if held:
        yield "\n".join(held)


def _items(paragraph: str) -> list[str]:
    """A briefing is a list already, so a list that stands alone goes in by its entries."""
    return re.split(r"\n[-*] ", paragraph[2:]) if paragraph.startswith(("- ", "* ")) else [paragraph]


OFFER = Offer(brief=_brief)
