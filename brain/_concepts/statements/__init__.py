"""Statements: facts and preferences, with the time for which each held."""

from collections.abc import Collection

from brain._concepts.statements.model import (
    ALIASES,
    ASPECTS,
    SPLIT_ASPECTS,
    STATEMENTS,
    Claim,
    Statement,
    StatementSettings,
)
from brain._store import arrivals
from brain._store.mind import Mind
from brain._store.offer import Offer, Stage, Step

__all__ = ["ASPECTS", "SPLIT_ASPECTS", "STATEMENTS", "Claim", "Statement", "current"]


def current(mind: Mind, aspects: Collection[str] = ASPECTS) -> list[Statement]:
    """What holds now, oldest first."""
    now = mind.now()
    holding = [each for each in mind.store.items(STATEMENTS) if each.aspect in aspects and each.holds(now)]
    return sorted(holding, key=lambda each: (each.valid_at, each.recorded_at))


def _supersede(mind: Mind) -> None:
    """Two clones, or a hand edit, can leave two values where only one can hold."""
    with arrivals.unread(mind, STATEMENTS, "statements-followed") as changed:
        if changed:
            from brain._concepts.statements import ledger

            ledger.settle(mind)


OFFER = Offer(
    settings=(StatementSettings,),
    collections=(STATEMENTS, ALIASES),
    steps=(Step("statements", Stage.REVIEW, _supersede),),
)
