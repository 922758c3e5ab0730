"""`brain.insights`."""

from __future__ import annotations

import builtins

from brain._api.namespace import Namespace
from brain._features.insights import changes
from brain._features.insights.model import INSIGHTS, Insight
from brain._features.insights.search import search


class Insights(Namespace):
    def search(self) -> builtins.list[Insight]:
        """Search the activity now, without waiting for a tick. Returns what `list` then would."""
        search(self._brain)
        return self.list()

    def dismiss(self, id: str, reason: str = "") -> Insight:
        """Never report this one again."""
        return changes.silence(self._brain, id, reason or "dismissed by hand")

    def get(self, id: str) -> Insight:
        """One insight, finished or not."""
        return self._brain.store.find(INSIGHTS, id)

    def list(self, *, finished: bool = False) -> builtins.list[Insight]:
        """The active insights, or the faded and settled ones, the most pressing first."""
        return changes.ranked(self._brain, finished=finished)
