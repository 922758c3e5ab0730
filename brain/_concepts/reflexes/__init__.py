"""Reflexes: standalone scripts whose thresholds follow feedback. `reflexes/README.md` gives their format."""

from typing import Annotated

from msgspec import Meta, Struct

from brain._store.collection import Collection
from brain._store.mind import Mind
from brain._store.offer import Offer


class Tuning(Struct, frozen=True):
    """What the block of a reflex should hold. A reflex has none until it is first tuned."""

    id: str
    values: dict[str, Annotated[float, Meta(gt=-1e15, lt=1e15)]] = {}
    state: str = "active"


TUNINGS = Collection(name="reflexes", noun="reflex", type=Tuning, routine=("adopt",))


def _settle(mind: Mind) -> None:
    if mind.store.items(TUNINGS):
        from brain._concepts.reflexes.tuning import settle

        settle(mind)


OFFER = Offer(collections=(TUNINGS,), settle=_settle)
