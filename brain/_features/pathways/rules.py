"""How weights move: pure functions of a pathway, the settings and the time."""

from datetime import datetime, timedelta
from typing import Any

from msgspec import Struct

from brain._features.pathways.model import Pathway, PathwaySettings

_IDLE_ON_FLOOR = timedelta(days=120)  # Longer than a quarterly job stays away.


class Move(Struct, frozen=True):
    type: str
    reason: str
    set: dict[str, Any]
    guard: tuple[str, ...] = ("weight",)
    unset: tuple[str, ...] = ()


def start(pathway: Pathway, settings: PathwaySettings) -> float:
    weight = settings.instinct_start if pathway.kind == "instinct" else settings.start
    return max(weight, floor(pathway, settings))


def floor(pathway: Pathway, settings: PathwaySettings) -> float:
    if pathway.floor is not None:
        return pathway.floor
    floors = {
        "instinct": settings.instinct_floor,
        "reflex": settings.reflex_floor,
        "skill": settings.skill_floor,
    }
    return floors.get(pathway.kind, settings.other_floor)


def recent_outcomes(pathway: Pathway, settings: PathwaySettings) -> tuple[float, int]:
    """How many of the latest outcomes worked, and out of how many."""
    total = pathway.successes + pathway.failures
    size, recent = min(total, settings.window), pathway.recent[-settings.window :]
    if size <= len(recent):
        return sum(recent), len(recent)
    # An adopted pathway has counts but no order, so its older outcomes go in at their average.
    older_rate = (pathway.successes - sum(recent)) / (total - len(recent))
    return sum(recent) + older_rate * (size - len(recent)), size


def success_rate(pathway: Pathway, settings: PathwaySettings) -> float | None:
    worked, size = recent_outcomes(pathway, settings)
    return worked / size if size else None


def outcomes_needed(pathway: Pathway, settings: PathwaySettings) -> int:
    return max(settings.min_outcomes - pathway.successes - pathway.failures, 0)


def next_move(pathway: Pathway, settings: PathwaySettings, now: datetime, *, resting: bool) -> Move | None:
    """What review does next to this pathway. Each move removes its own cause."""
    decay = None if resting else _decay(pathway, settings, now)
    return (
        revival(pathway, settings)
        or lift(pathway, settings)
        or _step(pathway, settings)
        or decay
        or pruning(pathway, settings, now)
    )


def revival(pathway: Pathway, settings: PathwaySettings) -> Move | None:
    """An active pathway that was once pruned: an outcome or a person has brought it back."""
    if pathway.pruned_at is None:
        return None
    weight = pathway.weight or start(pathway, settings)
    return Move("neurogenesis", f"revived at {weight:.2f}", {"weight": weight}, unset=("pruned_at",))


def lift(pathway: Pathway, settings: PathwaySettings) -> Move | None:
    lowest = floor(pathway, settings)
    if pathway.weight >= lowest:
        return None
    return Move("strengthen", f"{_arrow(pathway, lowest)}, lifted to its floor", {"weight": lowest})


def _step(pathway: Pathway, settings: PathwaySettings) -> Move | None:
    worked, size = recent_outcomes(pathway, settings)
    if not size or outcomes_needed(pathway, settings):
        return None
    if worked / size >= settings.strengthen_at and pathway.successes > pathway.reviewed_successes:
        type, step = "strengthen", settings.strengthen_by
    elif worked / size < settings.weaken_below and pathway.failures > pathway.reviewed_failures:
        type, step = "weaken", -settings.weaken_by
    else:
        return None
    evidence = f"{worked:.0f} of the last {size} worked"
    guard: tuple[str, ...] = ("weight", "reviewed_successes", "reviewed_failures")
    weight = _stepped(pathway, step, settings)
    if weight == pathway.weight:
        return Move("hold", f"stays at {weight:.2f}, {evidence}", reviewed(pathway), guard)
    changes = {"weight": weight, "last_step": step} | reviewed(pathway)
    if weight == 0:
        guard += ("fires",)  # The step to 0 gives way to an outcome that another machine recorded meanwhile.
    return Move(type, f"{_arrow(pathway, weight)}, {evidence}", changes, guard)


def _decay(pathway: Pathway, settings: PathwaySettings, now: datetime) -> Move | None:
    used = pathway.last_fired or pathway.created
    if (
        pathway.lesson
        or used is None
        or now - with_timezone(used, now) < timedelta(days=settings.decay_after_days)
    ):
        return None
    # Tomorrow may be another machine's today. A later day comes from a wrong clock.
    if pathway.last_decay_at and 0 <= (pathway.last_decay_at.date() - now.date()).days <= 1:
        return None
    weight = _stepped(pathway, -settings.decay_by, settings)
    if weight == pathway.weight:
        return None
    reason = f"{_arrow(pathway, weight)}, unused for {(now - with_timezone(used, now)).days} days"
    changes = {"weight": weight, "last_step": -settings.decay_by, "last_decay_at": now}
    return Move("decay", reason, changes, ("weight", "last_decay_at", "fires"))


def pruning(pathway: Pathway, settings: PathwaySettings, now: datetime) -> Move | None:
    """Prune a pathway at 0, or one that has long lain unused on the floor of its kind."""
    lowest, used = floor(pathway, settings), pathway.last_fired or pathway.created
    if pathway.weight > lowest or pathway.lesson or pathway.pruned_at:
        return None
    is_idle = used is not None and now - with_timezone(used, now) > _IDLE_ON_FLOOR
    if lowest > 0 and (not is_idle or pathway.floor is not None or pathway.kind == "instinct"):
        return None
    reason = f"at its floor, and unused for {_IDLE_ON_FLOOR.days} days" if lowest else "its weight reached 0"
    return Move("prune", reason, {"state": "pruned", "pruned_at": now}, ("weight", "fires"))


def reviewed(pathway: Pathway) -> dict[str, Any]:
    return {"reviewed_successes": pathway.successes, "reviewed_failures": pathway.failures}


def with_timezone(when: datetime, now: datetime) -> datetime:
    """A person may type a time without a zone."""
    return when if when.tzinfo else when.replace(tzinfo=now.tzinfo)


def _stepped(pathway: Pathway, step: float, settings: PathwaySettings) -> float:
    return max(min(round(pathway.weight + step, 4), 1.0), floor(pathway, settings))


def _arrow(pathway: Pathway, weight: float) -> str:
    return f"{pathway.weight:.2f} → {weight:.2f}"
