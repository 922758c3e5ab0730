"""Recording outcomes, reviewing, and setting a weight by hand."""

import os
from collections.abc import Callable
from datetime import datetime, timedelta

import msgspec

from brain._core.brain import OpenBrain
from brain._core.clock_jumps import may_age
from brain._features.pathways import jobs, rules
from brain._features.pathways.model import BY_JOB, PATHWAYS, Pathway, PathwaySettings
from brain._senses.errors import InputError, warn
from brain._senses.events import outcome
from brain._senses.secrets.mask import mask
from brain._senses.text import one_line
from brain._store.mutation import Push

ID_LIMIT = 200
NOTE_LIMIT = 2_000
_SAME_SECOND = timedelta(seconds=1)  # Events keep their milliseconds, and `now` does not.


def record(
    brain: OpenBrain,
    id: str,
    *,
    ok: bool,
    note: str = "",
    once: str | None = None,
    at: datetime | None = None,
) -> Pathway:
    """Count one outcome, on a new pathway if need be. `at` is when it happened, if not now."""
    settings, note = brain.settings(PathwaySettings), one_line(mask(note[: 4 * NOTE_LIMIT]), NOTE_LIMIT)
    with brain.transaction() as tx:
        pathway, when = ensure(brain, id), (at or tx.now).replace(microsecond=0)
        latest = max(when, rules.with_timezone(pathway.last_fired or when, when))
        # `state` is always set, so that the outcome also outlives a prune on another machine.
        changes = {"state": "active", "last_fired": latest}
        if not ok:
            changes["last_failed"] = when
        if note:
            changes |= {"notes": note, "success_note" if ok else "failure_note": note}
        if task := os.environ.get("BRAIN_TASK"):
            changes["task"] = task
        push = {"recent": Push([int(ok)], settings.window)}
        push |= jobs.run_at(pathway, when, by_exec=brain.store.actor == BY_JOB)
        outcome = "worked" if ok else "failed"
        was_finished = pathway.state != "active"
        pathway = tx.change(
            PATHWAYS,
            pathway.id,
            "outcome",
            f"{outcome}: {note}" if note else outcome,
            set=changes,
            add={"fires": 1, "successes" if ok else "failures": 1},
            push=push,
            once=once,
        )
        if was_finished and pathway.state == "active":
            weight = rules.start(pathway, settings)
            reason = f"revived at {weight:.2f} by a new outcome"
            pathway = tx.change(
                PATHWAYS, pathway.id, "neurogenesis", reason, set={"weight": weight}, unset=["pruned_at"]
            )
        return pathway


def ensure(brain: OpenBrain, id: str) -> Pathway:
    """The pathway of this id, created at its starting weight if there is none."""
    id = mask(id.strip())
    if not id or len(id) > ID_LIMIT or not id.isprintable():
        raise InputError(
            f"A pathway's id is one line of 1 to {ID_LIMIT} characters, such as habit:read-first."
        )
    with brain.transaction() as tx:
        weight = rules.start(Pathway(id), brain.settings(PathwaySettings))
        return tx.create(
            PATHWAYS, Pathway(id, weight, created=tx.now), "neurogenesis", f"new at {weight:.2f}"
        )


def near_miss(brain: OpenBrain, id: str) -> str | None:
    """Another pathway that `id` may be a slip for."""
    from rapidfuzz import fuzz, process, utils

    others = [other for _, other in brain.store.index().ids("", PATHWAYS.name) if other != id]
    match = process.extractOne(
        id, others, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=88
    )
    same_name = (other for other in others if other.rpartition(":")[2] == id.rpartition(":")[2])
    return match[0] if match else next(same_name, None)


def adjust(brain: OpenBrain, id: str, weight: float, reason: str = "") -> Pathway:
    """Set a pathway's weight by hand, which also revives a pruned one. It cannot go below its floor."""
    if not 0 <= weight <= 1:
        raise InputError(f"A weight is a number from 0 to 1, not {weight}.")
    with brain.transaction() as tx:
        pathway, weight = brain.store.find(PATHWAYS, id), round(weight, 4)
        if weight < (floor := rules.floor(pathway, brain.settings(PathwaySettings))):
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


def review(brain: OpenBrain) -> None:
    """Strengthen, weaken, decay and prune each pathway as the rules say."""
    settings, now, pathways = brain.settings(PathwaySettings), brain.now(), brain.store.items(PATHWAYS)
    since = now - timedelta(days=settings.rest_after_days)
    resting = not may_age(brain) or _nothing_happened(brain, pathways, since, now)

    def next_move(pathway: Pathway) -> rules.Move | None:
        return rules.next_move(pathway, settings, now, resting=resting or jobs.is_between_runs(pathway, now))

    _apply(brain, next_move)


def prune(brain: OpenBrain) -> None:
    """Archive the pathways whose weight has reached 0."""
    settings, now = brain.settings(PathwaySettings), brain.now()
    _apply(brain, lambda pathway: rules.pruning(pathway, settings, now))


def lift_to_floors(brain: OpenBrain) -> None:
    """Raise each pathway that is below its floor to that floor."""
    settings = brain.settings(PathwaySettings)
    _apply(brain, lambda pathway: rules.lift(pathway, settings))


def _apply(brain: OpenBrain, rule: Callable[[Pathway], rules.Move | None]) -> None:
    """Apply a rule to each pathway until it has no more moves.

    The lock is taken only if something is due, and then each pathway is read again.
    """
    if due := [pathway.id for pathway in brain.store.items(PATHWAYS) if rule(pathway)]:
        with brain.transaction() as tx:
            for id in due:
                pathway = brain.store.find(PATHWAYS, id)
                while pathway.state == "active" and (move := rule(pathway)):
                    pathway = tx.change(PATHWAYS, id, **msgspec.structs.asdict(move))


def _nothing_happened(brain: OpenBrain, pathways: list[Pathway], since: datetime, now: datetime) -> bool:
    """Whether there was no outcome and no event between `since` and `now`.

    A time after `now` comes from a typo or a wrong clock, and would end every holiday until then.
    """
    fired = any(
        each.last_fired and since < rules.with_timezone(each.last_fired, now) <= now for each in pathways
    )
    return not (fired or brain.activity.select(since=since, until=now + _SAME_SECOND, last=1))


def record_reported(brain: OpenBrain, id: str, ok: bool | str, note: str) -> Pathway:
    """Record an outcome on a pathway, and warn if a new id looks like a slip for another."""
    pathway = record(brain, id, ok=outcome(ok), note=note or "")
    if pathway.fires == 1 and (other := near_miss(brain, pathway.id)):
        warn(f"{pathway.id} is new. Did you mean {other}?")
    return pathway
