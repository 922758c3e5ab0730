"""The project that a brain serves."""

from pathlib import Path

from brain._senses.find import BRAINMD_FOLDER, FOLDER


def project_of(root: Path) -> Path | None:
    """The folder around the brain, as hosts and git name it. A brain that is kept apart has none."""
    return root.parent.resolve() if root.name in (FOLDER, BRAINMD_FOLDER) else None
