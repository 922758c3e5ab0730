"""The agent's own scripts in `skills/`."""

from pathlib import Path

from brain._concepts.pathways.model import Pathway
from brain._senses.mask import mask
from brain._senses.text import one_line


def script_of(pathway: Pathway, root: Path) -> str:
    """For `skill:NAME`, the words that say where `skills/NAME` is, with any suffix. Else nothing."""
    if pathway.kind != "skill":
        return ""
    name = pathway.id.removeprefix("skill:")
    found = sorted(path for path in root.glob("skills/*") if name in (path.name, path.stem))
    return f", at {one_line(mask(str(found[0])), 500)}" if found else ""
