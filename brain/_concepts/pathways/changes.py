"""Recording outcomes, reviewing, and setting a weight by hand."""

from collections.abc import Callable
from datetime import datetime, timedelta

import msgspec

from brain._concepts.pathways import rules
from brain._concepts.pathways.model import PATHWAYS, Pathway, PathwaySettings
from brain._senses.errors import InputError
from brain._senses.mask import mask
from brain._senses.text import one_line
from brain._store.clock_jumps import may_age
from brain._store.mind import Mind
from brain._store.mutation import Push

ID_LIMIT = 200
NOTE_LIMIT = 2_000
_SAME_SECOND = timedelta(seconds=1)  # Events keep their milliseconds, and `now` does not.


def record(
    mind: Mind, id: str, *, ok: bool, note: str = "", once: str | None = None, at: datetime | None = None
) -> Pathway:
    """Count one outcome, on a new pathway if need be. `at` is when it happened, if not now."""
    settings, note = mind.settings(PathwaySettings), one_line(mask(note[: 4 * NOTE_LIMIT]), NOTE_LIMIT)
    with mind.transaction() as tx:
        pathway, when = ensure(mind, id), (at or tx.now).replace(microsecond=0)
        latest = max(when, rules.aware(pathway.last_fired or when, when))
        # `state` is always set, so that the outcome also outlives a prune on another machine.
        changes = {"state": "active", "last_fired": latest}
        if not ok:
            changes["last_failed"] = when
        if note:
            changes |= {"notes": note, "success_note" if ok else "failure_note": note}
        outcome = "worked" if ok else "failed"
        was_finished = pathway.state != "active"
        pathway = tx.change(
            PATHWAYS,
            pathway.id,
            "outcome",
            f"{outcome}: {note}" if note else outcome,
            set=changes,
            add={"fires": 1, "successes" if ok else "failures": 1},
            push={"recent": Push([int(ok)], settings.window)},
            once=once,
        )
        if was_finished and pathway.state == "active":
            weight = rules.start(pathway, settings)
            reason = f"revived at {weight:.2f} by a new outcome"
            pathway = tx.change(
                PATHWAYS, pathway.id, "neurogenesis", reason, set={"weight": weight}, unset=["pruned_at"]
            )
        return pathway


def ensure(mind: Mind, id: str) -> Pathway:
    """The pathway of this id, created at its starting weight if there is none."""
    id = mask(id.strip())
    if not id or len(id) > ID_LIMIT or not id.isprintable():
        raise InputError(
            f"A pathway's id is one line of 1 to {ID_LIMIT} characters, such as habit:read-first."
        )
    with mind.transaction() as tx:
        weight = rules.start(Pathway(id), mind.settings(PathwaySettings))
        return tx.create(
            PATHWAYS, Pathway(id, weight, created=tx.now), "neurogenesis", f"new at {weight:.2f}"
        )


def near_miss(mind: Mind, id: str) -> str | None:
    """Another pathway that `id` may be a slip for."""
    from rapidfuzz import fuzz, process, utils

    others = [other for _, other in mind.store.index().ids("", PATHWAYS.name) if other != id]
    match = process.extractOne(
        id, others, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=88
    )
    same_name = (other for other in others if other.rpartition(":")[2] == id.rpartition(":")[2])
    return match[0] if match else next(same_name, None)


def adjust(mind: Mind, id: str, weight: float, reason: str = "") -> Pathway:
    if not 0 <= weight <= 1:
        raise InputError(f"A weight is a number from 0 to 1, not {weight}.")
    with mind.transaction() as tx:
        pathway, weight = mind.store.find(PATHWAYS, id), round(weight, 4)
        if weight < (floor := rules.floor(pathway, mind.settings(PathwaySettings))):
            raise InputError(
                f"{pathway.id} has a floor of {floor:.2f}.\n"
                f'To go lower, give it its own "floor" in {PATHWAYS.file}.'
            )
        if (weight, "active") == (pathway.weight, pathway.state):
            return pathway
        # The person has weighed all that is known, so review has nothing to add today.
        changes = {"weight": weight, "last_step": weight - pathway.weight, "last_decay_at": tx.now}
        return tx.change(
            PATHWAYS,
            pathway.id,
            "adjust",
            f"{pathway.weight:.2f} → {weight:.2f}, {one_line(reason) or 'set by hand'}",
            set=changes | {"state": "active"} | rules.reviewed(pathway),
            unset=["pruned_at"],
        )


def review(mind: Mind) -> None:
    settings, now, pathways = mind.settings(PathwaySettings), mind.now(), mind.store.items(PATHWAYS)
    since = now - timedelta(days=settings.rest_after_days)
    resting = not may_age(mind) or _nothing_happened(mind, pathways, since, now)
    _apply(mind, lambda pathway: rules.next_move(pathway, settings, now, resting=resting))


def prune(mind: Mind) -> None:
    settings, now = mind.settings(PathwaySettings), mind.now()
    _apply(mind, lambda pathway: rules.pruning(pathway, settings, now))


def lift_to_floors(mind: Mind) -> None:
    settings = mind.settings(PathwaySettings)
    _apply(mind, lambda pathway: rules.lift(pathway, settings))


def _apply(mind: Mind, rule: Callable[[Pathway], rules.Move | None]) -> None:
    """The lock is taken only if something is due, and then each pathway is read again."""
    if due := [pathway.id for pathway in mind.store.items(PATHWAYS) if rule(pathway)]:
        with mind.transaction() as tx:
            for id in due:
                pathway = mind.store.find(PATHWAYS, id)
                while pathway.state == "active" and (move := rule(pathway)):
                    pathway = tx.change(PATHWAYS, id, **msgspec.structs.asdict(move))


def _nothing_happened(mind: Mind, pathways: list[Pathway], since: datetime, now: datetime) -> bool:
    """A time after `now` comes from a typo or a wrong clock, and would end every holiday until then."""
    fired = any(each.last_fired and since < rules.aware(each.last_fired, now) <= now for each in pathways)
    return not (fired or mind.activity.select(since=since, until=now + _SAME_SECOND, last=1))
