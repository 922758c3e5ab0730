"""`brain.insights`."""

from __future__ import annotations

import builtins

from brain._api.namespace import Namespace
from brain._concepts import insights
from brain._concepts.insights import INSIGHTS, Insight
from brain._flows.offered.insights import search


class Insights(Namespace):
    def search(self) -> builtins.list[Insight]:
        """Search the activity now, without waiting for a tick. Returns what `list` then would."""
        search(self._mind)
        return self.list()

    def dismiss(self, id: str, reason: str = "") -> Insight:
        """Never report this one again."""
        return insights.silence(self._mind, id, reason or "dismissed by hand")

    def get(self, id: str) -> Insight:
        """One insight, finished or not."""
        return self._mind.store.find(INSIGHTS, id)

    def list(self, *, finished: bool = False) -> builtins.list[Insight]:
        """The active insights, or the faded and settled ones, the most pressing first."""
        return insights.ranked(self._mind, finished=finished)
