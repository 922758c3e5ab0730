"""`brain.habits`."""

import builtins
from typing import Any

from brain._api.namespace import Namespace
from brain._concepts import habits
from brain._concepts.habits import HABITS, Habit, Learned


class Habits(Namespace):
    def set(
        self, id: str, value: Any, *, learned_by: Learned = "correction", confidence: float | None = None
    ) -> Habit:
        """Give a habit a JSON value. What the user corrected is only replaced by another correction."""
        return habits.learn(self._mind, id, value, learned_by, confidence)

    def get(self, id: str) -> Habit:
        """One habit, by its id or by its name alone."""
        return habits.find(self._mind, id)

    def list(self, *, confident: bool = False) -> builtins.list[Habit]:
        """Every habit, or only those that are briefed."""
        return habits.confident(self._mind) if confident else self._mind.store.items(HABITS)

    def confirm(self, id: str) -> Habit:
        """It held again: raise its confidence."""
        return habits.confirm(self._mind, id)

    def contradict(self, id: str) -> Habit:
        """It did not hold: lower its confidence."""
        return habits.contradict(self._mind, id)
