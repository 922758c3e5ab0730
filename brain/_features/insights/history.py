"""What every finder works with: the observations as chains, the odds of a count, and shared phrases."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from typing import TypeVar

from msgspec import Struct

from brain._features.insights.model import ACTIONABLE_KINDS, InsightSettings, Kind
from brain._features.insights.observations import Observation
from brain._features.pathways.links import Outcome
from brain._features.pathways.model import named
from brain._senses.events import digest
from brain._senses.text import quote

Key = TypeVar("Key")


class Finding(Struct, frozen=True, kw_only=True):
    """What one search found, with the events that show it. It may be stored as an insight."""

    kind: Kind
    about: str  # The sort of trouble, such as "failing" or "slow".
    subject: str
    text: str
    counts: dict[str, int]
    events: Sequence[Observation]  # Those that show it, oldest first.
    importance: float
    confident: bool = False

    @property
    def id(self) -> str:
        return digest("insight", self.about, self.subject)

    @property
    def calls_for_work(self) -> bool:
        return self.confident and self.kind in ACTIONABLE_KINDS


class History:
    """The observations of a search, sorted by time and grouped by outcome, action and chain."""

    def __init__(
        self,
        observations: Iterable[Observation],
        settings: InsightSettings,
        explained: Set[str],
        outcomes: Sequence[Outcome] = (),
    ) -> None:
        self.settings = settings
        self.explained = explained
        # The log reaches further back than the activity, so a pathway's outcomes come from there.
        self.outcomes = [*map(_observed, outcomes)]
        self.jobs = {each.pathway for each in outcomes if each.by_job}
        ordered = sorted(observations, key=lambda each: (each.at, each.id))
        # A call without an action (`ls`, `cp`) is observed only when it fails, so it has errors but no rate.
        self.with_errors = [each for each in ordered if each.errors and not each.ok]
        self.all = [each for each in ordered if each.action]
        # Tests log the errors that they provoke on purpose, which shows when they pass.
        self.provoked = {key for each in ordered if each.ok for key in each.errors}
        self.decided = [each for each in self.all if each.ok is not None]
        self.failures = [each for each in self.decided if not each.ok]
        self.by_action = grouped(self.decided, lambda each: (each.action,))
        self.chain_of = _link(ordered, settings.chain_minutes * 60)
        self.chains = list(grouped(self.all, lambda each: (self.chain_of[each.id],)).values())

    def occasions(self, events: Iterable[Observation]) -> int:
        """The number of chains that the events fall in, so that ten in one burst count once."""
        return len({self.chain_of[each.id] for each in events})

    def is_significant(self, chance: float, tried: int) -> bool:
        """Whether a result with this chance is significant, given that `tried` candidates were tested."""
        return chance * tried < self.settings.chance


def _observed(outcome: Outcome) -> Observation:
    return Observation(
        id=outcome.id,
        at=outcome.at.timestamp(),
        source=outcome.pathway,
        session="",
        agent="",
        ref=outcome.task,
        kind="outcome",
        action=named(outcome.pathway),
        topics=(),
        ok=outcome.ok,
        hidden=False,
        timed_out=False,
        errors={outcome.note: outcome.note} if outcome.note else {},
        seconds=None,
    )


def _link(observations: Sequence[Observation], gap: float) -> dict[str, str]:
    """Each event's chain, named after its first event. Sessions that run side by side stay apart."""
    chain_of: dict[str, str] = {}
    latest: dict[tuple[str, str, str], Observation] = {}
    for each in observations:
        line = (each.source, each.session, each.agent)
        before = latest.get(line)
        if each.ref:
            chain_of[each.id] = chain_of.get(each.ref, each.ref)
        else:
            chain_of[each.id] = chain_of[before.id] if before and each.at - before.at <= gap else each.id
        latest[line] = each
    return chain_of


def grouped(
    observations: Iterable[Observation], keys: Callable[[Observation], Iterable[Key]]
) -> dict[Key, list[Observation]]:
    """The observations under each of the keys that `keys` gives them."""
    groups = defaultdict(list)
    for each in observations:
        for key in keys(each):
            groups[key].append(each)
    return groups


def tail_probability(hits: int, tries: int, rate: float) -> float:
    """An upper bound (Chernoff's) on the chance of so many hits or more, if each try hits at this rate."""
    share = hits / tries
    if share <= rate:
        return 1
    misses = (tries - hits) * math.log((1 - rate) / (1 - share)) if hits < tries else 0
    return math.exp(hits * math.log(max(rate, 1e-12) / share) + misses)


def smoothed_rate(hits: int, tries: int) -> float:
    """The share of tries that hit, smoothed so that it is never 0 or 1."""
    return (hits + 0.5) / (tries + 1)


def usual_error(failures: Sequence[Observation]) -> str:
    """A clause that quotes the error which most of these share, if there is one."""
    by_error = grouped(failures, lambda each: each.errors)
    key = max(by_error, key=lambda key: len(by_error[key]), default="")
    showing = by_error.get(key, [])
    if 2 * len(showing) <= len(failures):
        return ""
    how_often = "with" if len(showing) == len(failures) else "mostly with"
    return f", {how_often} {quote(showing[-1].errors[key], 80)}"


def span(seconds: float) -> str:
    """A duration in words, such as `3 minutes`."""
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.2g} s"
