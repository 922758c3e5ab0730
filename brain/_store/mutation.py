"""A mutation, and the line of the log that holds it."""

from datetime import datetime
from hashlib import sha256
from typing import Any

import msgspec
from msgspec import Struct, field

from brain._senses.errors import BrainError

FORMAT = 1

Fields = dict[str, Any]


class Push(Struct, frozen=True):
    """Append to a list, and keep its last `limit` entries."""

    items: list[Any]
    limit: int


class Mutation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One logged change to one item. It carries its effect as data; `type` and `reason` are for readers."""

    id: str = ""
    v: int
    prev: str | None
    seq: int
    batch: tuple[str, int, int]  # The batch's id, this part's number, and how many parts there are.
    timestamp: datetime
    actor: str
    type: str
    collection: str = field(name="in")
    target: str
    reason: str
    once: str | None = None
    guard: Fields | None = field(name="if", default=None)
    create: Fields | None = None
    set: Fields | None = None
    unset: list[str] | None = None
    add: dict[str, int | float] | None = None
    push: dict[str, Push] | None = None

    @property
    def order(self) -> tuple[int, datetime, str]:
        """The key that sorts mutations for replay."""
        return self.seq, self.timestamp, self.id

    @property
    def is_manual(self) -> bool:
        """Whether somebody did this, rather than a rule or the passing of time."""
        return self.actor != "tick" and not self.guard

    was_asked_for = is_manual  # Its name in the first release.

    @property
    def written(self) -> frozenset[str]:
        """The fields that it changes."""
        parts = (self.create, self.set, self.unset, self.add, self.push)
        return frozenset(name for part in parts for name in part or ())


class TornLineError(Exception):
    """A line that a crash cut short, or one that was never a mutation."""


class AlteredLineError(Exception):
    """A whole line that does not match its hash."""


class _Version(Struct):
    v: int = FORMAT


_HEAD = len(b'{"id":"0123456789abcdef",')
decode = msgspec.json.Decoder(Mutation).decode


def seal(mutation: Mutation) -> tuple[Mutation, bytes]:
    """The mutation with its id, and its line. The id comes first and hashes every byte after it."""
    rest = msgspec.json.encode(mutation)[1:]
    id = _hash(rest)
    return msgspec.structs.replace(mutation, id=id), b'{"id":"%s",%s' % (id.encode(), rest)


def unseal(line: bytes) -> Mutation:
    """Decode a log line and check its hash.

    Raises TornLineError or AlteredLineError, and BrainError for a newer format.
    """
    try:
        mutation = decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError):
        _refuse_newer(_version_of(line))
        raise AlteredLineError from None
    _refuse_newer(mutation.v)
    if mutation.id != _hash(line[_HEAD:]):
        raise AlteredLineError
    return mutation


def _hash(rest: bytes) -> str:
    return sha256(rest).hexdigest()[:16]


def _version_of(line: bytes) -> int:
    try:
        return msgspec.json.decode(line, type=_Version).v
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise TornLineError from None


def _refuse_newer(version: int) -> None:
    if version > FORMAT:
        raise BrainError(
            f"This brain holds format {version}, and this plainbrain reads up to format {FORMAT}.\n"
            "Nothing was changed. Upgrade plainbrain to use it."
        )
