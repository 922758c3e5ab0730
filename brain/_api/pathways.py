"""`brain.pathways`."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING

from msgspec import Struct

from brain._api.namespace import Namespace
from brain._concepts import pathways
from brain._concepts.pathways import PATHWAYS, Pathway, PathwaySettings, rules

if TYPE_CHECKING:
    from brain._flows.changes import Change


class Review(Struct, frozen=True):
    """What moved, and how many more outcomes each pathway that is waiting for evidence needs."""

    changes: list[Change]
    waiting: dict[str, int]


class Pathways(Namespace):
    def review(self) -> Review:
        """Strengthen, weaken, decay and prune by rule, and tune reflexes by their feedback."""
        from brain._flows.changes import news
        from brain._flows.offered import tuning

        mind = self._mind
        with mind.store.watching() as logged:
            pathways.review(mind)
            tuning.review(mind)
        settings = mind.settings(PathwaySettings)
        needed = {each.id: rules.outcomes_needed(each, settings) for each in mind.store.items(PATHWAYS)}
        return Review(news(mind, logged), {id: number for id, number in needed.items() if number})

    def adjust(self, id: str, weight: float, reason: str = "") -> Pathway:
        """Set a weight by hand."""
        return pathways.adjust(self._mind, id, weight, reason)

    def get(self, id: str) -> Pathway:
        """One pathway, pruned or not."""
        return self._mind.store.find(PATHWAYS, id)

    def list(self, *, finished: bool = False) -> builtins.list[Pathway]:
        """The live pathways, or the pruned ones, strongest first."""
        return sorted(self._mind.store.items(PATHWAYS, finished=finished), key=lambda each: -each.weight)
