"""All the statements and their entities, as one transaction or one question sees them."""

from collections.abc import Iterable
from datetime import datetime

from brain._core.brain import OpenBrain
from brain._features.memory.model import ALIASES, STATEMENTS, Statement, StatementSettings
from brain._features.memory.statements import timeline
from brain._features.memory.statements.entities import Entities, key
from brain._senses.text import quote
from brain._store.replay import replay
from brain._store.transaction import Transaction


def select(
    brain: OpenBrain, *, aspect: str, entity: str, as_of: datetime | None, ended: bool
) -> list[Statement]:
    """The statements of an aspect and an entity, oldest first.

    An empty filter matches all. Unless `ended`, only those that hold at `as_of`, or without it those that
    hold now or are about to.
    """
    statements, now = brain.store.everything(STATEMENTS), brain.now()
    if entity:
        entities = entities_of(brain, statements)
        meant = entities.fitting(entity)
        statements = [each for each in statements if meant & entities.among(each.subject, each.object)]
    if not ended:
        statements = [each for each in statements if each.holds(as_of or max(now, each.valid_at))]
    chosen = (each for each in statements if aspect in ("", each.aspect))
    return sorted(chosen, key=lambda each: (each.valid_at, each.recorded_at))


def as_known_at(brain: OpenBrain, when: datetime) -> list[Statement]:
    """The statements as the log had them then, less any that have been forgotten since."""
    changed = {each.target for each in brain.store.mutations(since=when, collection=STATEMENTS.name)}
    known = []
    for statement in brain.store.everything(STATEMENTS):
        if statement.id not in changed:
            known.append(statement)
        elif not statement.forgotten:
            history = brain.store.mutations(collection=STATEMENTS.name, target=statement.id)
            if then := replay(each for each in history if each.timestamp <= when):
                known.append(STATEMENTS.decode(then))
    return known


def entities_of(brain: OpenBrain, statements: Iterable[Statement]) -> Entities:
    """The entities that these statements and the user's aliases name."""
    aliases = brain.store.items(ALIASES)
    names = [name for each in statements if each.subject for name in (each.subject, each.object)]
    names += [name for alias in aliases for name in (alias.name, alias.same_as)]
    return Entities(names, {key(alias.name): key(alias.same_as) for alias in aliases})


def pending_supersessions(
    brain: OpenBrain, statements: list[Statement], entities: Entities, latest: str = ""
) -> list[tuple[Statement, Statement]]:
    """The statements that a later value has ended, but that are not stamped yet, each with its successor."""
    predicates = brain.settings(StatementSettings).single_valued
    return list(timeline.successions(statements, entities, predicates, latest))


def supersede_outdated(brain: OpenBrain, latest: str = "") -> None:
    """Supersede old values, so that each subject and single-valued predicate has one at a time."""
    with brain.transaction() as tx:
        statements = brain.store.everything(STATEMENTS)
        for old, new in pending_supersessions(brain, statements, entities_of(brain, statements), latest):
            supersede(tx, old, new, by_rule=True)


def supersede(tx: Transaction, old: Statement, new: Statement, *, by_rule: bool = False) -> Statement:
    """End `old` at the time at which `new` begins."""
    stamp = {"invalid_at": max(old.valid_at, new.valid_at), "invalidated_by": new.id}
    changes = stamp | ({"state": "superseded"} if old.state == "current" else {})
    guard = ("state", "invalid_at") if by_rule else ()
    reason = f"{quote(old.text, 60)} gave way to {quote(new.text, 60)}"
    return tx.change(STATEMENTS, old.id, "supersede", reason, set=changes, guard=guard)
