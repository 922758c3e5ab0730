"""Identity: the user's own text in `identity/`, which opens the briefing."""

import re
from collections.abc import Iterator
from pathlib import Path

from brain._core.brain import OpenBrain
from brain._core.plugin import Line, Plugin, Section
from brain._senses import files
from brain._senses.errors import warn
from brain._senses.secrets.mask import mask
from brain._senses.text import visible

FOLDER = "identity"
FILE_LIMIT = 100_000  # Characters read of each file: many times what a briefing holds.
_SUFFIXES = (".md", ".markdown", ".txt")


def _brief(brain: OpenBrain) -> Iterator[Line]:
    folder = brain.root / FOLDER
    paths = sorted(folder.rglob("*")) if folder.is_dir() else []
    texts = (_read(path, brain.root) for path in paths if _is_text(path))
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
    """Split Markdown into paragraphs, each joined to the heading before it.

    The briefing takes whole items, so a long file must go in by parts.
    """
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
    """The entries of a paragraph that is a list, or else the paragraph. A briefing is a list already."""
    return re.split(r"\n[-*] ", paragraph[2:]) if paragraph.startswith(("- ", "* ")) else [paragraph]


PLUGIN = Plugin(brief=_brief)
