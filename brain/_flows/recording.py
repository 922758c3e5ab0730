"""An outcome that a person or an agent reports."""

from brain._concepts import pathways
from brain._concepts.pathways import Pathway
from brain._senses.errors import warn
from brain._senses.events import outcome
from brain._store.mind import Mind


def record(mind: Mind, id: str, ok: bool | str, note: str) -> Pathway:
    pathway = pathways.record(mind, id, ok=outcome(ok), note=note or "")
    if pathway.fires == 1 and (other := pathways.near_miss(mind, pathway.id)):
        warn(f"{pathway.id} is new. Did you mean {other}?")
    return pathway
