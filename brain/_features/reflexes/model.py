"""The thresholds that a reflex should hold, as the log has them."""

from typing import Annotated

from msgspec import Meta, Struct

from brain._store.collection import Collection


class Tuning(Struct, frozen=True):
    """What the block of a reflex should hold. A reflex has none until it is first tuned."""

    id: str
    values: dict[str, Annotated[float, Meta(gt=-1e15, lt=1e15)]] = {}
    state: str = "active"


TUNINGS = Collection(name="reflexes", noun="reflex", type=Tuning, routine=("adopt",))
