"""`brain.pathways`."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING

from msgspec import Struct

from brain._api.namespace import Namespace
from brain._features.pathways import changes, rules
from brain._features.pathways.model import PATHWAYS, Pathway, PathwaySettings

if TYPE_CHECKING:
    from brain._app.changes import Change


class Review(Struct, frozen=True):
    """What moved, and how many more outcomes each pathway that is waiting for evidence needs."""

    changes: list[Change]
    waiting: dict[str, int]


class Pathways(Namespace):
    def review(self) -> Review:
        """Strengthen, weaken, decay and prune by rule, and tune reflexes by their feedback."""
        from brain._app.changes import notable_changes
        from brain._features.reflexes import plugin

        brain = self._brain
        with brain.store.collect_mutations() as logged:
            changes.review(brain)
            plugin.review(brain)
        settings = brain.settings(PathwaySettings)
        needed = {each.id: rules.outcomes_needed(each, settings) for each in brain.store.items(PATHWAYS)}
        return Review(notable_changes(brain, logged), {id: number for id, number in needed.items() if number})

    def adjust(self, id: str, weight: float, reason: str = "") -> Pathway:
        """Set a weight by hand."""
        return changes.adjust(self._brain, id, weight, reason)

    def get(self, id: str) -> Pathway:
        """One pathway, pruned or not."""
        return self._brain.store.find(PATHWAYS, id)

    def list(self, *, finished: bool = False) -> builtins.list[Pathway]:
        """The live pathways, or the pruned ones, strongest first."""
        return sorted(self._brain.store.items(PATHWAYS, finished=finished), key=lambda each: -each.weight)
