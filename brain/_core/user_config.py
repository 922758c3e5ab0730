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
    sections = _sections()
    if (found := sections.get(name)) is None:
        _refuse_near_miss(name, [str(key) for key in sections if key != name])
        return None
    try:
        return msgspec.convert(found, shape, strict=False)
    except msgspec.ValidationError as error:
        raise BrainError(f"{path()}: in `{name}`: {error}") from None


def _refuse_near_miss(name: str, others: list[str]) -> None:
    if others:
        from difflib import get_close_matches

        if near := get_close_matches(name, others, n=1, cutoff=0.8):
            raise BrainError(f"{path()}: `{near[0]}` is not a section. Did you mean `{name}`?")


def _sections() -> dict[str, object]:
    if not path().exists():
        return {}
    from brain._core import yaml_text

    try:
        sections = yaml_text.parse(path().read_text(encoding="utf-8-sig")) or {}
    except (OSError, ValueError) as error:
        raise BrainError(f"{path()} cannot be read: {error}") from None
    if not isinstance(sections, dict):
        raise BrainError(f"{path()} must hold sections such as `judge:`.")
    return sections
