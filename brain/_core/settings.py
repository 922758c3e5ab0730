"""`config.yaml`: the user's file, read and checked but never rewritten."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar

import msgspec
from msgspec import Meta, Struct

from brain._senses.errors import BrainError
from brain._store.mutation import Fields

if TYPE_CHECKING:
    from brain._core.plugin import Plugin


FILE = "config.yaml"
# The settings that people change, which a new file shows.
_USUAL = {
    "briefing": ("usual", "most_lessons"),
    "guidelines": ("from_prompts",),
    "hosts": ("transcripts", "commits"),
    "loops": ("life_days",),
    "pathways": ("decay_after_days",),
    "pulse": ("mode",),
    "semantic": ("enabled",),
    "store": ("activity_days",),
}


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """One section of the file. Annotate each field with `about`, which the file and the docs both show."""

    section: ClassVar[str]


def about(description: str, *, least: float | None = 0, most: float | None = None) -> Meta:
    """Describe a number and bound it. For anything else, use `Meta(description=...)`."""
    return Meta(description=description, ge=least, le=most)


class StoreSettings(Settings, frozen=True):
    section = "store"
    lock_seconds: Annotated[float, about("How long a command waits for the lock")] = 20
    activity_days: Annotated[int, about("How long events are kept after they were learned from")] = 30


def settings_classes(plugins: "Sequence[Plugin]") -> list[type[Settings]]:
    """The settings classes of these plugins and of the store, sorted by section."""
    kinds = [kind for plugin in plugins for kind in plugin.settings]
    return sorted([*kinds, StoreSettings], key=lambda kind: kind.section)


def described(kind: type[Settings]) -> Iterator[tuple[str, str, str]]:
    """Each setting's name, its default as YAML, and its description."""
    defaults = msgspec.to_builtins(kind())
    for field in msgspec.structs.fields(kind):
        meta = [each for each in getattr(field.type, "__metadata__", ()) if isinstance(each, Meta)]
        default = msgspec.json.format(msgspec.json.encode(defaults[field.encode_name]), indent=0).decode()
        yield field.encode_name, default, meta[-1].description or "" if meta else ""


def template(kinds: Sequence[type[Settings]]) -> str:
    """The text of a new `config.yaml`.

    Every default is commented out, so that a brain follows better defaults until its user says otherwise.
    """
    lines = [
        "# Each setting is shown at its default. To change one, remove the `# ` in front of it.",
        "# plainbrain's docs/settings.md lists the others.",
    ]
    for kind in (each for each in kinds if each.section in _USUAL):
        shown = (each for each in described(kind) if each[0] in _USUAL[kind.section])
        lines += ["", f"{kind.section}:"]
        lines += [f"  # {f'{name}: {default}':<22}  # {text}" for name, default, text in shown]
    return "\n".join(lines) + "\n"


def load(path: Path, kinds: Sequence[type[Settings]]) -> dict[str, Fields]:
    """The sections that the file sets, checked against every known setting."""
    from brain._core import yaml_text

    known = {kind.section: kind for kind in kinds}
    try:
        text = path.read_text(encoding="utf-8-sig")
        found = yaml_text.parse(text) or {}
        for section, node in yaml_text.members(yaml_text.tree(text), list(known), "section"):
            yaml_text.members(node, known[section].__struct_encode_fields__, f"setting of {section}")
        return {name: _checked_values(known[name], values) for name, values in found.items() if values}
    except ValueError as error:
        raise BrainError(f"{path}, {error}.") from None


def _checked_values(kind: type[Settings], values: Fields) -> Fields:
    try:
        checked = msgspec.to_builtins(msgspec.convert(values, kind, strict=False))
    except msgspec.ValidationError as error:
        raise ValueError(f"section {kind.section}: {error}".replace("`$.", "`")) from None
    return {name: checked[name] for name in values}
