"""Reflections: what a finished batch of work has to teach."""

from collections.abc import Iterator
from datetime import timedelta

import msgspec

from brain._concepts.reflections.model import REFLECTIONS, Parts, Reflection, ReflectionSettings
from brain._senses.text import one_line, quote
from brain._store.mind import Mind
from brain._store.offer import Line, Offer, Section

__all__ = [
    "REFLECTIONS",
    "Parts",
    "Reflection",
    "ReflectionSettings",
    "advice",
    "in_order",
    "latest",
    "reword",
]

BRIEFED = 4  # Root causes, and adjustments.


def in_order(mind: Mind) -> list[Reflection]:
    return sorted(mind.store.items(REFLECTIONS), key=lambda each: (each.seq, each.at))


def latest(mind: Mind) -> Reflection | None:
    return next(reversed(in_order(mind)), None)


def reword(mind: Mind, id: str, parts: Parts, author: str) -> Reflection:
    """Put a judge's wording in place of the rules', unless a person has edited it meanwhile."""
    changes = msgspec.structs.asdict(parts) | {"author": author}
    with mind.transaction() as tx:
        return tx.change(REFLECTIONS, id, "reword", f"worded by {author}", set=changes, guard=changes)


def brief(mind: Mind) -> Iterator[Line]:
    reflection, days = latest(mind), mind.settings(ReflectionSettings).briefed_days
    if reflection is None or mind.now() - reflection.at > timedelta(days=days):
        return
    for text in advice(reflection, BRIEFED):
        yield Line(Section.REFLECTION, text, "reflection line", reflection.id)


def advice(reflection: Reflection, most: int) -> Iterator[str]:
    """Root causes and adjustments. Lessons have their own section, where a dismissed one no longer shows."""
    from brain._senses.safety import without_unsafe_advice

    skipped = len(reflection.lessons) if reflection.author == "rules" else 0
    for label, points in (("Root cause", reflection.root_causes), ("Next time", reflection.adjustments)):
        for point in filter(None, map(without_unsafe_advice, points[skipped:][:most])):
            text = one_line(f"{label}: {point}", 400)
            yield text if reflection.author == "rules" else f"In a model's words: {quote(text, 400)}"


def prune(mind: Mind) -> None:
    if old := in_order(mind)[: -mind.settings(ReflectionSettings).keep]:
        with mind.transaction() as tx:
            for each in old:
                tx.change(
                    REFLECTIONS, each.id, "archive", "superseded", set={"state": "archived"}, guard=["state"]
                )


OFFER = Offer(settings=(ReflectionSettings,), collections=(REFLECTIONS,), brief=brief, prune=prune)
