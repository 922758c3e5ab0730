"""`Collection`: what a feature tells the store about its items."""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from msgspec import Meta, Struct

from brain._senses.errors import BrainError
from brain._senses.secrets.mask import mask_all
from brain._store.layout import Layout
from brain._store.mutation import Fields
from brain._store.replay import DIGITS

Item = TypeVar("Item", bound=Struct)
Time = Annotated[datetime, Meta(tz=True)]  # A time typed without its zone is refused.


class Collection(Struct, Generic[Item], frozen=True, kw_only=True, dict=True):
    """Describes one kind of item: its type, files and states.

    Each item has an `id`, and a `state` if it can finish.
    """

    name: str
    noun: str  # One item, as messages call it.
    type: type[Item]
    layout: Layout | None = None  # Without a layout and files, the items live in the log alone.
    file: str = ""
    archive: str = ""
    finished: tuple[str, ...] = ("archived",)  # The states that belong in the archive.
    dropped: str = "archived"  # The state of an item that was deleted by hand, or whose creation was undone.
    kept: tuple[str, ...] = ()  # Counters and bookkeeping, which a hand edit cannot change.
    routine: tuple[str, ...] = ()  # Mutation types that are too ordinary to be news.
    adopt: Callable[[Fields], Fields] = dict  # Completes an item that a person or brainmd wrote.
    # Whether only the user may make a change, given its type and the item before (or {}) and after it.
    reserved: Callable[[str, Fields, Fields], bool] | None = None

    @property
    def files(self) -> tuple[str, ...]:
        return (self.file, self.archive) if self.layout else ()

    def file_of(self, item: Fields) -> str:
        return self.archive if item.get("state") in self.finished else self.file

    @cached_property
    def keys(self) -> dict[str, str]:
        """Each attribute's key in the files, in the order in which they are written."""
        return dict(zip(self.type.__struct_fields__, self.type.__struct_encode_fields__, strict=True))

    @cached_property
    def kept_keys(self) -> frozenset[str]:
        """The stored keys that a hand edit cannot change."""
        return frozenset({"id", "rev", *(self.keys[name] for name in self.kept)})

    def encode(self, values: Mapping[str, Any]) -> Fields:
        """Values by attribute name, as the log holds them: under their stored keys, and masked."""
        return {self.keys[name]: plain(value) for name, value in values.items()}

    def decode(self, item: Fields) -> Item:
        return msgspec.convert(item, self.type)

    def decode_all(self, array: bytes) -> list[Item]:
        if array == b"[]":
            return []  # The first decoding of a type takes a millisecond, and most collections are empty.
        try:
            return msgspec.json.decode(array, type=list[self.type])  # type: ignore[name-defined]
        except msgspec.ValidationError as error:
            raise BrainError(f"The log holds a {self.noun} that cannot be read: {error}.") from None

    def arrange(self, item: Fields) -> Fields:
        """The item with its keys in a stable order: ours, then unknown ones, then `rev`."""
        known = {key: item[key] for key in self.keys.values() if key in item}
        unknown = {key: item[key] for key in sorted(item.keys() - known.keys() - {"rev"})}
        return known | unknown | {"rev": item["rev"]}


def changing(*keys: str) -> Callable[[str, Fields, Fields], bool]:
    """For `Collection.reserved`: any change to one of these fields."""
    return lambda _, before, after: any(before.get(key) != after.get(key) for key in keys)


def plain(value: Any) -> Any:
    """A value as the log holds it: JSON, rounded and masked."""
    return mask_all(_rounded(msgspec.to_builtins(value)))


def _rounded(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, DIGITS) if value - value == 0 else None  # JSON has no NaN or infinity.
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    return value
