"""How things stand."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from brain._concepts.pathways import PATHWAYS, Pathway, PathwaySettings, rules
from brain._store.mind import Mind
from brain._store.offer import Gauge


class Standing(Struct, frozen=True):
    """A pathway at a glance."""

    id: str
    state: str
    weight: float
    floor: float
    successes: int
    failures: int
    success_rate: float | None  # Of the latest outcomes, which review goes by.
    recent: tuple[int, ...]
    trend: str  # The direction of its last step: "up", "down" or "flat".
    last_fired: datetime | None
    note: str | None
    failure_note: str | None
    success_note: str | None


class Status(Struct, frozen=True):
    path: Path
    now: datetime
    pathways: list[Standing]
    gauges: list[Gauge]


def status(mind: Mind, id: str | None = None) -> Status:
    settings = mind.settings(PathwaySettings)
    pathways = [mind.store.find(PATHWAYS, id)] if id else mind.store.items(PATHWAYS)
    standings = [_standing(each, settings) for each in sorted(pathways, key=lambda each: -each.weight)]
    gauges = [] if id else [gauge for offer in mind.offers() for gauge in offer.status(mind)]
    return Status(mind.root, mind.now(), standings, gauges)


def _trend(step: float | None) -> str:
    if not step:
        return "flat"
    return "up" if step > 0 else "down"


def _standing(pathway: Pathway, settings: PathwaySettings) -> Standing:
    rate = rules.success_rate(pathway, settings)
    return Standing(
        id=pathway.id,
        state=pathway.state,
        weight=pathway.weight,
        floor=rules.floor(pathway, settings),
        successes=pathway.successes,
        failures=pathway.failures,
        success_rate=None if rate is None else round(rate, 4),
        recent=pathway.recent,
        trend=_trend(pathway.last_step),
        last_fired=pathway.last_fired,
        note=pathway.good_note if pathway.recent[-1:] == (1,) else pathway.notes,
        failure_note=pathway.failure_note,
        success_note=pathway.success_note,
    )
