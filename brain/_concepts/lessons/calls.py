"""A call in the activity, read once for everything that is asked of it."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any

import msgspec

from brain._concepts.lessons.diagnosis import ZSH, Diagnosis, diagnose
from brain._concepts.lessons.model import Lesson, Trigger
from brain._senses import triggers
from brain._senses.shell import Step, parse
from brain._senses.system import holds, system_name
from brain._store.activity import Event


class Call:
    def __init__(self, event: Event) -> None:
        self.event = event
        # A job without sessions can be hurt once a day.
        self.session = event.session or f"{event.ts:%Y-%m-%d}"
        self.thread = f"{self.session} {event.agent}"
        self.system = system_name(event.os)

    @cached_property
    def steps(self) -> list[Step]:
        return parse(self.event.command, self.event.cwd)

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        return diagnose(self.steps, self.event.output, ok=bool(self.event.ok))

    @cached_property
    def passed(self) -> bool:
        """It reported success, and its output does not say otherwise."""
        return bool(self.event.ok) and self.diagnosis is None

    @cached_property
    def shell(self) -> str:
        """Transcripts do not say, but some errors could only come from zsh."""
        found = self.diagnosis
        signed = found and found.kind in ("glob", "equals", "reserved") and found.line.startswith(ZSH)
        return "zsh" if signed else self.event.shell

    def within(self, lesson: Lesson) -> bool:
        return holds(lesson.systems, self.system) and holds(lesson.shells, self.shell)

    def matching(self, trigger: Trigger) -> list[Step]:
        if trigger.command and trigger.program not in self.event.command:
            return []
        return triggers.matching(_record(trigger), self.steps)


def calls_among(events: Iterable[Event]) -> list[Call]:
    return [Call(event) for event in events if event.ok is not None and event.kind in ("command", "tool")]


@lru_cache(maxsize=4096)
def _record(trigger: Trigger) -> dict[str, Any]:
    return dict(msgspec.to_builtins(trigger))
