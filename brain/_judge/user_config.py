"""The user's own settings: what may run and where data may go. A brain's folder never decides these."""

from pathlib import Path
from typing import TypeVar

import msgspec

from brain._senses.errors import BrainError
from brain._senses.find import config_folder

T = TypeVar("T")


def path() -> Path:
    return Path(config_folder(), "config.yaml")


def section(name: str, shape: type[T]) -> T | None:
    """One top-level section of the user's file, checked against its shape. None if it is not there."""
    found = _sections().get(name)
    if found is None:
        return None
    try:
        return msgspec.convert(found, shape, strict=False)
    except msgspec.ValidationError as error:
        raise BrainError(f"{path()}: in `{name}`: {error}") from None


def _sections() -> dict[str, object]:
    if not path().exists():
        return {}
    import yaml

    try:
        sections = yaml.safe_load(path().read_text(encoding="utf-8-sig")) or {}
    except (OSError, UnicodeError, yaml.YAMLError) as error:
        raise BrainError(f"{path()} cannot be read: {' '.join(str(error).split())}") from None
    if not isinstance(sections, dict):
        raise BrainError(f"{path()} must hold sections such as `judge:`.")
    return sections
