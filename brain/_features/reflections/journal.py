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
    from brain._features.reflections.adjustments import keep_written

    changes = msgspec.structs.asdict(parts) | {"author": author}
    with brain.transaction() as tx:
        reworded = tx.change(REFLECTIONS, id, "reword", f"worded by {author}", set=changes, guard=changes)
        keep_written(brain, reworded)
        return reworded


def advice(reflection: Reflection, most: int) -> Iterator[str]:
    """The root causes that an agent can act on: a model's, and by rule those of tasks.

    Lessons and pathways have their own lines, and a command that was left failing is soon out of date.
    """
    from brain._features.reflections.adjustments import says_something
    from brain._senses.shell.safety import without_unsafe_advice

    by_rules = reflection.author == "rules"
    causes = [point for point in reflection.root_causes if not by_rules or point.startswith('task "')]
    for point in filter(says_something, map(without_unsafe_advice, causes[:most])):
        text = one_line(f"Root cause: {point}", 400)
        yield text if by_rules else f"In a model's words: {quote(text, 400)}"


def outcomes_after(brain: OpenBrain, previous: Reflection | None) -> list[Mutation]:
    """The outcomes that somebody recorded. Those that an event caused are in the batch as that event."""
    logged = brain.store.mutations(after=previous.seq if previous else 0, type="outcome")
    return [m for m in logged if m.collection == PATHWAYS.name and m.once is None and m.actor != BY_JOB]
