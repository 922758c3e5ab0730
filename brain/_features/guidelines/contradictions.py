"""Statements that contradict each other, which only the user can resolve."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Literal

from brain._core.brain import OpenBrain
from brain._core.plugin import Decision
from brain._features.guidelines import proposals
from brain._features.guidelines.evidence import current_statements
from brain._features.guidelines.model import CONTRADICTIONS, Contradiction
from brain._features.memory.model import STATEMENTS, Statement, cited
from brain._features.memory.statements import changes
from brain._senses.errors import InputError
from brain._senses.events import digest
from brain._senses.text import quote

Side = Literal["earlier", "later", "both"]


def disputed(brain: OpenBrain) -> set[str]:
    """The ids of the statements in open contradictions."""
    return {id for each in brain.store.items(CONTRADICTIONS) for id in (*each.earlier, *each.later)}


def unassigned(brain: OpenBrain, statements: Iterable[Statement]) -> list[Statement]:
    """The statements that belong to no guideline and no open contradiction, oldest first."""
    held = proposals.covered_statements(brain) | disputed(brain)
    return sorted((each for each in statements if each.id not in held), key=lambda each: each.valid_at)


def dispute(brain: OpenBrain, one: Statement, other: Statement) -> None:
    """Record that two statements contradict each other, unless that pair was raised before.

    If one of them is in an open contradiction already, the other joins its opposite side.
    """
    earlier, later = sorted((one, other), key=lambda each: each.valid_at)
    pair, reason = {one.id, other.id}, f"{quote(earlier.text)} against {quote(later.text)}"
    with brain.transaction() as tx:
        everything = brain.store.everything(CONTRADICTIONS)
        if any(pair & {*each.earlier} and pair & {*each.later} for each in everything):
            return
        for known in brain.store.items(CONTRADICTIONS):
            for side, opposite in (("earlier", "later"), ("later", "earlier")):
                if len(new := pair - {*getattr(known, side)}) == 1:
                    joined = {opposite: [*getattr(known, opposite), *new]}
                    tx.change(CONTRADICTIONS, known.id, "widen", reason, set=joined, guard=["state"])
                    return
        tx.create(
            CONTRADICTIONS, Contradiction(digest(sorted(pair)), (earlier.id,), (later.id,)), "raise", reason
        )


def withdraw_obsolete(brain: OpenBrain) -> None:
    """Withdraw each contradiction of which one side has no current statement left."""
    for each in brain.store.items(CONTRADICTIONS):
        if not (current_statements(brain, each.earlier) and current_statements(brain, each.later)):
            with brain.transaction() as tx:
                reason = "one side no longer holds"
                tx.change(
                    CONTRADICTIONS, each.id, "withdraw", reason, set={"state": "withdrawn"}, guard=["state"]
                )


def restore_kept(brain: OpenBrain) -> None:
    """Restore the kept side of a resolved contradiction, if it was retired in favour of the other.

    Two clones that resolve one contradiction differently retire both sides.
    """
    for each in brain.store.items(CONTRADICTIONS, finished=True):
        if each.state == "settled" and each.kept in ("earlier", "later"):
            kept, ended = (each.later, each.earlier) if each.kept == "later" else (each.earlier, each.later)
            found = filter(None, (brain.store.get(STATEMENTS, id) for id in kept))
            retired = [one for one in found if one.state == "retired" and not one.forgotten]
            if ids := [one.id for one in retired if one.invalidated_by in ended]:
                changes.restore(brain, ids, "its side of a contradiction was kept")


def resolve_contradiction(brain: OpenBrain, id: str, keep: Side) -> Contradiction:
    """Resolve a contradiction by keeping one side, which retires the other, or by keeping both."""
    if keep not in ("earlier", "later", "both"):
        raise InputError(f"Keep earlier, later or both, not {keep!r}.")
    with brain.transaction() as tx:
        found = brain.store.find(CONTRADICTIONS, id)
        earlier, later = current_statements(brain, found.earlier), current_statements(brain, found.later)
        if found.state != "open" or not (earlier and later):
            raise InputError(f"Contradiction {found.id} is no longer open.")
        if keep == "both":
            reason = "both sides hold"
        else:
            kept, ended = (later, earlier) if keep == "later" else (earlier, later)
            changes.retire(brain, [each.id for each in ended], by=kept[-1].id)
            reason = f"kept {quote(kept[-1].text)}"
        return tx.change(CONTRADICTIONS, found.id, "settle", reason, set={"state": "settled", "kept": keep})


def decisions(brain: OpenBrain) -> Iterator[Decision]:
    """An inbox decision for each open contradiction."""
    for each in brain.store.items(CONTRADICTIONS):
        if (earlier := current_statements(brain, each.earlier)) and (
            later := current_statements(brain, each.later)
        ):
            yield Decision(
                id=each.id,
                kind="contradiction",
                title=f"Does {quote(later[-1].text, 400)} replace {quote(earlier[-1].text, 400)}?",
                evidence=(
                    *_side("Approving keeps", later),
                    *_side("Rejecting keeps", earlier),
                    f"To keep both: brain guidelines settle {each.id} both",
                ),
                approve=partial(resolve_contradiction, id=each.id, keep="later"),
                reject=partial(resolve_contradiction, id=each.id, keep="earlier"),
            )


def _side(label: str, statements: Sequence[Statement]) -> list[str]:
    return [f"{label} {cited(each)}" for each in statements]
