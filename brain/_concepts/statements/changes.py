"""What a person decides about statements and names."""

from collections.abc import Collection, Sequence
from datetime import datetime

from brain._concepts.statements import ledger, timeline
from brain._concepts.statements.entities import key
from brain._concepts.statements.model import ALIASES, STATEMENTS, Alias, Statement
from brain._senses.errors import InputError
from brain._senses.mask import mask
from brain._senses.text import one_line, quote
from brain._store.mind import Mind
from brain._store.transaction import Transaction

_STAMP = ("invalid_at", "invalidated_by")


def retire(
    mind: Mind, ids: Sequence[str], *, by: str | None = None, at: datetime | None = None
) -> list[Statement]:
    """End statements, all at one instant. `by` is the statement that takes over, if there is one."""
    if at and at.tzinfo is None:
        raise InputError("The time at which a statement ends needs a time zone.")
    with mind.transaction() as tx:
        ended_by = mind.store.find(STATEMENTS, by).id if by else "user"
        retired = []
        for old in _found(mind, ids):
            end = max(at or tx.now, old.valid_at)
            if old.holds(end):
                changes = {"invalid_at": end, "state": "retired", "invalidated_by": ended_by}
                old = tx.change(STATEMENTS, old.id, "retire", f"{quote(old.text)} has ended", set=changes)
            retired.append(old)
        return retired


def reject(mind: Mind, ids: Sequence[str]) -> list[Statement]:
    """Mark statements as never true. What they had superseded holds again."""
    with mind.transaction() as tx:
        rejected = [
            tx.change(
                STATEMENTS, each.id, "reject", f"{quote(each.text)} is wrong", set={"state": "rejected"}
            )
            for each in _found(mind, ids)
        ]
        wrong = {each.id for each in rejected}
        for old in mind.store.everything(STATEMENTS):
            if old.state == "superseded" and old.invalidated_by in wrong:
                _reinstate(tx, old, "what replaced it was rejected")
        ledger.settle(mind)
        return rejected


def restore(mind: Mind, ids: Sequence[str], reason: str = "restored by hand") -> list[Statement]:
    """Lift a rejection or a retirement."""
    with mind.transaction() as tx:
        for each in _found(mind, ids):
            if each.forgotten:
                raise InputError(f"The episode of {each.id} was forgotten. Add the statement anew.")
            restored = _reinstate(tx, each, reason)
            for old in _found(mind, each.replaces):
                if old.state == "current":
                    ledger.supersede(tx, old, restored)
        ledger.settle(mind)
        return _found(mind, ids)


def confirm(mind: Mind, ids: Sequence[str]) -> list[Statement]:
    with mind.transaction() as tx:
        return [
            tx.change(STATEMENTS, each.id, "confirm", f"{quote(each.text)} is right", set={"confirmed": True})
            for each in _found(mind, ids)
        ]


def forget(mind: Mind, episodes: Collection[str]) -> list[str]:
    """Retire what came from these episodes, and take its wording out of the files. Returns the ids."""
    with mind.transaction() as tx:
        lost = [
            each
            for each in mind.store.everything(STATEMENTS)
            if each.episode in episodes and not each.forgotten
        ]
        for each in lost:
            changes: dict[str, object] = {"forgotten": True, "text": ""}
            if each.state != "rejected":
                changes |= {"state": "retired", "invalid_at": each.invalid_at or max(tx.now, each.valid_at)}
            triple = ("subject", "predicate", "object")
            tx.change(STATEMENTS, each.id, "retire", "its episode was forgotten", set=changes, unset=triple)
        return [each.id for each in lost]


def alias(mind: Mind, name: str, same_as: str) -> Alias:
    """Make a name stand for another, or for itself alone, and put the statements in order again."""
    name, same_as = one_line(mask(name)), one_line(mask(same_as))
    if not (name and same_as):
        raise InputError("A name cannot be empty.")
    how = "alone" if key(name) == key(same_as) else f"for {quote(same_as)}"
    reason = f"{quote(name)} stands {how}"
    with mind.transaction() as tx:
        tx.create(ALIASES, Alias(key(name), name, same_as), "alias", reason)
        named = tx.change(ALIASES, key(name), "alias", reason, set={"same_as": same_as, "state": "active"})
        _undo_mix_ups(mind, tx)
        ledger.settle(mind)
        return named


def _undo_mix_ups(mind: Mind, tx: Transaction) -> None:
    """Take back what the rule ended between subjects that turn out to be two."""
    known = {each.id: each for each in mind.store.everything(STATEMENTS)}
    entities = ledger.entities_of(mind, known.values())
    for old in known.values():
        new = known.get(old.invalidated_by or "")
        if new is None or old.state != "superseded" or old.id in new.replaces:
            continue  # Not ended by the rule.
        if new.subject and not timeline.same_slot(old, new, entities):
            _reinstate(tx, old, "what replaced it is about something else")


def _reinstate(tx: Transaction, old: Statement, why: str) -> Statement:
    reason = f"{quote(old.text)} holds again: {why}"
    return tx.change(STATEMENTS, old.id, "restore", reason, set={"state": "current"}, unset=_STAMP)


def _found(mind: Mind, ids: Sequence[str]) -> list[Statement]:
    return [mind.store.find(STATEMENTS, id) for id in ids]
