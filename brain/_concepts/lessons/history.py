"""The calls that learning can look back on."""

from collections.abc import Iterable

from brain._concepts.lessons import tallies
from brain._concepts.lessons.calls import Call
from brain._concepts.lessons.model import Trigger
from brain._concepts.lessons.tallies import Trial
from brain._senses import safety
from brain._senses.system import holds
from brain._store.activity import Activity, Event

_LOOK_BACK = 600  # Calls that a new trigger is tried on.


class History:
    def __init__(self, activity: Activity, batch: list[Call]) -> None:
        self._activity = activity
        self._calls = {call.event.id: call for call in batch}

    def calls(self, ids: Iterable[str]) -> list[Call]:
        """Those that the activity still holds."""
        found = []
        for id in ids:
            if id not in self._calls and (event := self._activity.get(id)):
                self._calls[id] = Call(event)
            found += [self._calls[id]] if id in self._calls else []
        return found

    def passes(self, trigger: Trigger, kind: str, before: Call) -> list[Trial]:
        """The latest calls on the same system that met a trigger and worked."""
        words = [*trigger.command.split(), trigger.path, trigger.mentions]
        scope = [before.system] if before.system else []
        passes: list[Trial] = []
        for event in reversed(self._before(before.event)):
            if event.ok and all(word in event.command for word in words):
                call = self._calls.setdefault(event.id, Call(event))
                if holds(scope, call.system) and (trial := tallies.trial(call, trigger, kind)):
                    passes.append(trial)
            if len(passes) == tallies.WINDOW:
                break
        return passes

    def refusals(self, before: Call) -> list[tuple[str, str]]:
        """The commands that were refused earlier in a call's session, each with the refusal."""
        return [
            (event.command, event.output)
            for event in self._before(before.event)
            if event.session == before.event.session and not event.ok and safety.is_refusal(event.output)
        ]

    def _before(self, event: Event) -> list[Event]:
        """Events can share a time, and then the order of their arrival decides."""
        recent = self._activity.select(until=event.ts, kinds=["command"], last=_LOOK_BACK)
        ids = [each.id for each in recent]
        return (
            recent[: ids.index(event.id)]
            if event.id in ids
            else [each for each in recent if each.ts < event.ts]
        )
