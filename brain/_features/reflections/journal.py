"""Reads the stored reflections and the outcomes since, and rewords a reflection."""

from collections.abc import Iterator

import msgspec

from brain._core.brain import OpenBrain
from brain._features.pathways.model import BY_JOB, PATHWAYS
from brain._features.reflections.model import REFLECTIONS, Parts, Reflection
from brain._senses.text import one_line, quote
from brain._store.mutation import Mutation

READER = "reflection"


def in_order(brain: OpenBrain) -> list[Reflection]:
    return sorted(brain.store.items(REFLECTIONS), key=lambda each: (each.seq, each.at))


def latest(brain: OpenBrain) -> Reflection | None:
    return next(reversed(in_order(brain)), None)


def reword(brain: OpenBrain, id: str, parts: Parts, author: str) -> Reflection:
    """Put a judge's wording in place of the rules', unless a person has edited it meanwhile."""
    changes = msgspec.structs.asdict(parts) | {"author": author}
    with brain.transaction() as tx:
        return tx.change(REFLECTIONS, id, "reword", f"worded by {author}", set=changes, guard=changes)


def advice(reflection: Reflection, most: int) -> Iterator[str]:
    """Root causes and adjustments. Lessons have their own section, where a dismissed one no longer shows."""
    from brain._senses.shell.safety import without_unsafe_advice

    skipped = len(reflection.lessons) if reflection.author == "rules" else 0
    for label, points in (("Root cause", reflection.root_causes), ("Next time", reflection.adjustments)):
        for point in filter(None, map(without_unsafe_advice, points[skipped:][:most])):
            text = one_line(f"{label}: {point}", 400)
            yield text if reflection.author == "rules" else f"In a model's words: {quote(text, 400)}"


def outcomes_after(brain: OpenBrain, previous: Reflection | None) -> list[Mutation]:
    """The outcomes that somebody recorded. Those that an event caused are in the batch as that event."""
    logged = brain.store.mutations(after=previous.seq if previous else 0, type="outcome")
    return [m for m in logged if m.collection == PATHWAYS.name and m.once is None and m.actor != BY_JOB]
