"""`brain.reflexes`."""

from __future__ import annotations

import builtins

from brain._api.namespace import Namespace
from brain._app.changes import Change, notable_changes
from brain._features.pathways import changes
from brain._features.reflexes import scripts, tuning
from brain._features.reflexes.plugin import PREFIX, review
from brain._features.reflexes.scripts import Reaction, Reflex
from brain._senses.errors import BrainError, InputError, warn


class Reflexes(Namespace):
    def list(self) -> builtins.list[Reflex]:
        """Every reflex with its thresholds. None is run. One that cannot be read gives a warning."""
        found = []
        for path in scripts.paths(self._brain).values():
            try:
                found.append(scripts.read(path))
            except BrainError as error:
                warn(str(error))
        return found

    def run(self, name: str, *arguments: str) -> Reaction:
        """Run one reflex."""
        return scripts.run(self._brain, name, [str(each) for each in arguments])

    def tune(self, name: str, feedback: str) -> builtins.list[Change]:
        """Record feedback such as "too noisy" or "missed", and move the thresholds one step."""
        brain = self._brain
        reflex = scripts.read(scripts.find(brain, name))
        if not tuning.direction(feedback[:2_000]):
            raise InputError('Say which way it erred: "too noisy" or "missed".')
        changes.record(brain, PREFIX + reflex.name, ok=False, note=feedback)
        with brain.store.collect_mutations() as logged:
            review(brain)
        return notable_changes(brain, logged)

    def set(self, name: str, threshold: str, value: float) -> builtins.list[Change]:
        """Set one threshold, within its bounds."""
        brain = self._brain
        with brain.store.collect_mutations() as logged:
            tuning.set_value(brain, scripts.find(brain, name), threshold, value)
        return notable_changes(brain, logged)
