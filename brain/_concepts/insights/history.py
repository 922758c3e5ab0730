"""The observations of a search, linked into chains, and the shape of what is found in them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from typing import TypeVar

from msgspec import Struct

from brain._concepts.insights.model import TROUBLES, InsightSettings, Kind
from brain._concepts.insights.observations import Observation
from brain._senses.events import digest

Key = TypeVar("Key")


class Finding(Struct, frozen=True, kw_only=True):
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
        return self.confident and self.kind in TROUBLES


class History:
    def __init__(
        self, observations: Iterable[Observation], settings: InsightSettings, explained: Set[str]
    ) -> None:
        self.settings = settings
        self.explained = explained
        ordered = sorted(observations, key=lambda each: (each.at, each.id))
        # A call without an action (`ls`, `cp`) is observed only when it fails, so it has errors but no rate.
        self.erring = [each for each in ordered if each.errors and not each.ok]
        self.all = [each for each in ordered if each.action]
        # Tests log the errors that they provoke on purpose, which shows when they pass.
        self.provoked = {key for each in ordered if each.ok for key in each.errors}
        self.decided = [each for each in self.all if each.ok is not None]
        self.failures = [each for each in self.decided if not each.ok]
        self.by_action = grouped(self.decided, lambda each: (each.action,))
        self.chain_of = _link(ordered, settings.chain_minutes * 60)
        self.chains = list(grouped(self.all, lambda each: (self.chain_of[each.id],)).values())

    def occasions(self, events: Iterable[Observation]) -> int:
        """In how many chains they fall: ten in one burst are one."""
        return len({self.chain_of[each.id] for each in events})

    def is_no_accident(self, chance: float, tried: int) -> bool:
        """Whether it is too unlikely even for the best of so many tries."""
        return chance * tried < self.settings.chance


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
    groups = defaultdict(list)
    for each in observations:
        for key in keys(each):
            groups[key].append(each)
    return groups
