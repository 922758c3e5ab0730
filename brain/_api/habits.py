"""`brain.habits`."""

import builtins
from typing import Any

from brain._api.namespace import Namespace
from brain._features.habits import changes
from brain._features.habits.model import HABITS, Habit, Learned


class Habits(Namespace):
    def set(
        self, id: str, value: Any, *, learned_by: Learned = "correction", confidence: float | None = None
    ) -> Habit:
        """Give a habit a JSON value. What the user corrected is only replaced by another correction."""
        return changes.learn(self._brain, id, value, learned_by, confidence)

    def get(self, id: str) -> Habit:
        """One habit, by its id or by its name alone."""
        return changes.find(self._brain, id)

    def list(self, *, confident: bool = False) -> builtins.list[Habit]:
        """Every habit, or only those that are briefed."""
        return changes.confident(self._brain) if confident else self._brain.store.items(HABITS)

    def confirm(self, id: str) -> Habit:
        """It held again: raise its confidence."""
        return changes.confirm(self._brain, id)

    def contradict(self, id: str) -> Habit:
        """It did not hold: lower its confidence."""
        return changes.contradict(self._brain, id)
