"""Statements that contradict each other, which only the user can settle."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Literal

from brain._concepts.guidelines import CONTRADICTIONS, Contradiction, proposals
from brain._concepts.statements import STATEMENTS, Statement, changes
from brain._flows.drafting.evidence import behind, cited
from brain._senses.errors import InputError
from brain._senses.events import digest
from brain._senses.text import quote
from brain._store.mind import Mind
from brain._store.offer import Decision

Side = Literal["earlier", "later", "both"]


def disputed(mind: Mind) -> set[str]:
    return {id for each in mind.store.items(CONTRADICTIONS) for id in (*each.earlier, *each.later)}


def free(mind: Mind, statements: Iterable[Statement]) -> list[Statement]:
    """Those that no guideline has taken and no contradiction holds, oldest first."""
    held = proposals.taken(mind) | disputed(mind)
    return sorted((each for each in statements if each.id not in held), key=lambda each: each.valid_at)


def dispute(mind: Mind, one: Statement, other: Statement) -> None:
    """Put a pair before the user, beside any that already say the same. A pair is only put once."""
    earlier, later = sorted((one, other), key=lambda each: each.valid_at)
    pair, reason = {one.id, other.id}, f"{quote(earlier.text)} against {quote(later.text)}"
    with mind.transaction() as tx:
        everything = mind.store.everything(CONTRADICTIONS)
        if any(pair & {*each.earlier} and pair & {*each.later} for each in everything):
            return
        for known in mind.store.items(CONTRADICTIONS):
            for side, opposite in (("earlier", "later"), ("later", "earlier")):
                if len(new := pair - {*getattr(known, side)}) == 1:
                    joined = {opposite: [*getattr(known, opposite), *new]}
                    tx.change(CONTRADICTIONS, known.id, "widen", reason, set=joined, guard=["state"])
                    return
        tx.create(
            CONTRADICTIONS, Contradiction(digest(sorted(pair)), (earlier.id,), (later.id,)), "raise", reason
        )


def withdraw_dissolved(mind: Mind) -> None:
    for each in mind.store.items(CONTRADICTIONS):
        if not (behind(mind, each.earlier) and behind(mind, each.later)):
            with mind.transaction() as tx:
                reason = "one side no longer holds"
                tx.change(
                    CONTRADICTIONS, each.id, "withdraw", reason, set={"state": "withdrawn"}, guard=["state"]
                )


def restore_kept(mind: Mind) -> None:
    """Two clones that settle one contradiction differently retire both sides. The word that stood counts."""
    for each in mind.store.items(CONTRADICTIONS, finished=True):
        if each.state == "settled" and each.kept in ("earlier", "later"):
            kept, ended = (each.later, each.earlier) if each.kept == "later" else (each.earlier, each.later)
            found = filter(None, (mind.store.get(STATEMENTS, id) for id in kept))
            retired = [one for one in found if one.state == "retired" and not one.forgotten]
            if ids := [one.id for one in retired if one.invalidated_by in ended]:
                changes.restore(mind, ids, "its side of a contradiction was kept")


def settle(mind: Mind, id: str, keep: Side) -> Contradiction:
    if keep not in ("earlier", "later", "both"):
        raise InputError(f"Keep earlier, later or both, not {keep!r}.")
    with mind.transaction() as tx:
        found = mind.store.find(CONTRADICTIONS, id)
        earlier, later = behind(mind, found.earlier), behind(mind, found.later)
        if found.state != "open" or not (earlier and later):
            raise InputError(f"Contradiction {found.id} is no longer open.")
        if keep == "both":
            reason = "both sides hold"
        else:
            kept, ended = (later, earlier) if keep == "later" else (earlier, later)
            changes.retire(mind, [each.id for each in ended], by=kept[-1].id)
            reason = f"kept {quote(kept[-1].text)}"
        return tx.change(CONTRADICTIONS, found.id, "settle", reason, set={"state": "settled", "kept": keep})


def decisions(mind: Mind) -> Iterator[Decision]:
    for each in mind.store.items(CONTRADICTIONS):
        if (earlier := behind(mind, each.earlier)) and (later := behind(mind, each.later)):
            yield Decision(
                id=each.id,
                kind="contradiction",
                title=f"Does {quote(later[-1].text, 400)} replace {quote(earlier[-1].text, 400)}?",
                evidence=(
                    *_side("Approving keeps", later),
                    *_side("Rejecting keeps", earlier),
                    f"To keep both: brain guidelines settle {each.id} both",
                ),
                approve=partial(settle, id=each.id, keep="later"),
                reject=partial(settle, id=each.id, keep="earlier"),
            )


def _side(label: str, statements: Sequence[Statement]) -> list[str]:
    return [f"{label} {cited(each)}" for each in statements]
