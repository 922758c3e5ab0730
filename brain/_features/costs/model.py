"""A cost, which is the one measure that everything is ranked by, and the totals that the last tick left."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._features.lessons.model import LESSONS, Lesson
from brain._senses.text import count

TOTALS = "costs"  # The name of a note in `local/`.


class Cost(Struct, frozen=True):
    """What was spent from failures to their recoveries."""

    calls: int = 0
    seconds: int = 0
    tokens: int | None = None  # None if no host gave any. Those read from a cache do not count.
    at_least: bool = False  # Some of the failures have no time, or no tokens.

    @property
    def rank(self) -> tuple[int, int]:
        """Sorts the costliest first: by time, which every host gives, and then by calls."""
        return -self.seconds, -self.calls

    @property
    def time(self) -> str:
        return f"{self.seconds} s" if self.seconds < 60 else f"{round(self.seconds / 60):,} min"

    def __str__(self) -> str:
        parts = [self.time] * bool(self.seconds) + [count(self.calls, "call")]
        parts += [] if self.tokens is None else [count(self.tokens, "token")]
        return "at least " * self.at_least + ", ".join(parts)


class Rule(Struct, frozen=True):
    """How often the user has said one rule, and what the agent then spent on nothing else."""

    times: int
    sessions: int
    last: datetime
    since_approval: int
    cost: Cost


class Totals(Struct, frozen=True):
    lessons: dict[str, tuple[int, Cost]] = {}  # How many of its failures were measured, and their cost.
    rules: dict[str, Rule] = {}  # By the id of the guideline, which may not exist yet.
    latest: datetime | None = None  # The time of the latest call.


def added(costs: Sequence[Cost]) -> Cost:
    tokens = [each.tokens for each in costs if each.tokens is not None]
    lacking = bool(tokens) and any(each.calls and each.tokens is None for each in costs)
    return Cost(
        calls=sum(each.calls for each in costs),
        seconds=sum(each.seconds for each in costs),
        tokens=sum(tokens) if tokens else None,
        at_least=lacking or any(each.at_least for each in costs),
    )


def totals(brain: OpenBrain) -> Totals:
    """The totals of the last tick. They are today's, so a brain as of an earlier time has none."""
    return Totals() if brain.store.until else brain.local.read(TOTALS, Totals)


def of_rule(brain: OpenBrain, id: str) -> Cost:
    """What it has cost that the user had to repeat a guideline."""
    rule = totals(brain).rules.get(id)
    return rule.cost if rule else Cost()


def by_cost(brain: OpenBrain, lessons: Iterable[Lesson] | None = None) -> list[tuple[Lesson, Cost]]:
    """Lessons, or else the active ones, each with its cost, the costliest first.

    A failure that was not measured here, as on another machine, counts as one call.
    """
    known, found = totals(brain).lessons, []
    for lesson in brain.store.items(LESSONS) if lessons is None else lessons:
        measured, cost = known.get(lesson.id, (0, Cost()))
        if (others := lesson.failures - measured) > 0:
            cost = added([cost, Cost(calls=others, at_least=True)])
        found.append((lesson, cost))
    return sorted(found, key=lambda pair: (pair[1].rank, -pair[0].sessions))
