"""Which statements say the same, and which one ends another."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from brain._features.memory.model import Statement
from brain._features.memory.statements.entities import Entities, key, parts

_AUXILIARIES = {"is", "are", "has", "have"}  # Not "was": a former owner must not end the present one.


@lru_cache(maxsize=20_000)
def normalised_text(text: str) -> str:
    """A text without its letter case, spacing and final stop, for comparing."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".!。").replace("’", "'")


@lru_cache(maxsize=1_000)
def predicate_key(predicate: str) -> str:
    """A predicate's normal form, which "is owned by", "owned_by" and "ownedBy" share."""
    return "".join(word for word in parts(predicate) if word not in _AUXILIARIES) or key(predicate)


def same_slot(one: Statement, other: Statement, entities: Entities) -> bool:
    """Whether two statements have one subject and one predicate."""
    return (
        bool(one.subject and other.subject)
        and predicate_key(one.predicate) == predicate_key(other.predicate)
        and entities.of(one.subject) == entities.of(other.subject)
    )


def same(one: Statement, other: Statement, entities: Entities) -> bool:
    """Whether two statements say the same: by their objects if they share a slot, or else by their text."""
    if same_slot(one, other, entities):
        return entities.of(one.object) == entities.of(other.object)
    return normalised_text(one.text) == normalised_text(other.text)


def is_single_valued(slot: Sequence[Statement], predicates: Collection[str]) -> bool:
    """Whether the statements' predicate has one object at a time, by the settings or by their flag."""
    listed = predicate_key(slot[0].predicate) in map(predicate_key, predicates)
    return listed or any(each.single_valued for each in slot)


def successions(
    statements: Iterable[Statement], entities: Entities, predicates: Collection[str], latest: str = ""
) -> Iterator[tuple[Statement, Statement]]:
    """Each statement that should end sooner than it says, with the one that takes over."""
    slots = defaultdict(list)
    for each in statements:
        if each.subject and each.was_true and (each.invalid_at or each.state == "current"):
            slots[entities.of(each.subject), predicate_key(each.predicate)].append(each)
    for slot in slots.values():
        if len(slot) > 1 and is_single_valued(slot, predicates):
            # Of two from one second, the one that has ended came first, and `latest` came last.
            slot.sort(key=lambda s: (s.valid_at, s.recorded_at, not s.invalid_at, s.id == latest, s.id))
            for old, new in pairwise(slot):
                if old.invalid_at is None or old.invalid_at > new.valid_at:
                    yield old, new
