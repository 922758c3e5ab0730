"""`brain.reflexes`."""

from __future__ import annotations

import builtins

from brain._api.namespace import Namespace
from brain._concepts import pathways
from brain._concepts.reflexes import scripts, tuning
from brain._concepts.reflexes.scripts import Reaction, Reflex
from brain._flows.changes import Change, news
from brain._flows.offered.tuning import PREFIX, review
from brain._senses.errors import BrainError, InputError, warn


class Reflexes(Namespace):
    def list(self) -> builtins.list[Reflex]:
        """Every reflex with its thresholds. None is run. One that cannot be read gives a warning."""
        found = []
        for path in scripts.paths(self._mind).values():
            try:
                found.append(scripts.read(path))
            except BrainError as error:
                warn(str(error))
        return found

    def run(self, name: str, *arguments: str) -> Reaction:
        """Run one reflex."""
        return scripts.run(self._mind, name, [str(each) for each in arguments])

    def tune(self, name: str, feedback: str) -> builtins.list[Change]:
        """Record feedback such as "too noisy" or "missed", and move the thresholds one step."""
        mind = self._mind
        reflex = scripts.read(scripts.find(mind, name))
        if not tuning.direction(feedback[:2_000]):
            raise InputError('Say which way it erred: "too noisy" or "missed".')
        pathways.record(mind, PREFIX + reflex.name, ok=False, note=feedback)
        with mind.store.watching() as logged:
            review(mind)
        return news(mind, logged)

    def set(self, name: str, threshold: str, value: float) -> builtins.list[Change]:
        """Set one threshold, within its bounds."""
        mind = self._mind
        with mind.store.watching() as logged:
            tuning.set_value(mind, scripts.find(mind, name), threshold, value)
        return news(mind, logged)
