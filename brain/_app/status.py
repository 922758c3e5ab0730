"""The brain's status: each pathway's figures, and every plugin's gauges."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._core.plugin import Gauge
from brain._features.pathways import rules
from brain._features.pathways.model import PATHWAYS, Pathway, PathwaySettings


class PathwayStatus(Struct, frozen=True):
    """A pathway's weight, outcomes and notes, as `status` shows them."""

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
    """The result of `status`: the pathways, strongest first, and the gauges."""

    path: Path
    now: datetime
    pathways: list[PathwayStatus]
    gauges: list[Gauge]


def status(brain: OpenBrain, id: str | None = None) -> Status:
    """The status of the whole brain, or of the one pathway with this id."""
    settings = brain.settings(PathwaySettings)
    pathways = [brain.store.find(PATHWAYS, id)] if id else brain.store.items(PATHWAYS)
    statuses = [_pathway_status(each, settings) for each in sorted(pathways, key=lambda each: -each.weight)]
    gauges = [] if id else [gauge for plugin in brain.plugins() for gauge in plugin.status(brain)]
    return Status(brain.root, brain.now(), statuses, gauges)


def _trend(step: float | None) -> str:
    if not step:
        return "flat"
    return "up" if step > 0 else "down"


def _pathway_status(pathway: Pathway, settings: PathwaySettings) -> PathwayStatus:
    rate = rules.success_rate(pathway, settings)
    return PathwayStatus(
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
