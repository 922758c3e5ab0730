"""All the statements and their entities, as one transaction or one question sees them."""

from collections.abc import Iterable
from datetime import datetime

from brain._concepts.statements import timeline
from brain._concepts.statements.entities import Entities, key
from brain._concepts.statements.model import ALIASES, STATEMENTS, Statement, StatementSettings
from brain._senses.text import quote
from brain._store.mind import Mind
from brain._store.replay import replay
from brain._store.transaction import Transaction


def select(mind: Mind, *, aspect: str, entity: str, as_of: datetime | None, ended: bool) -> list[Statement]:
    statements, now = mind.store.everything(STATEMENTS), mind.now()
    if entity:
        entities = entities_of(mind, statements)
        meant = entities.fitting(entity)
        statements = [each for each in statements if meant & entities.among(each.subject, each.object)]
    if not ended:
        statements = [each for each in statements if each.holds(as_of or max(now, each.valid_at))]
    chosen = (each for each in statements if aspect in ("", each.aspect))
    return sorted(chosen, key=lambda each: (each.valid_at, each.recorded_at))


def as_known_at(mind: Mind, when: datetime) -> list[Statement]:
    """The statements as the log had them then, less any that have been forgotten since."""
    changed = {each.target for each in mind.store.mutations(since=when, collection=STATEMENTS.name)}
    known = []
    for statement in mind.store.everything(STATEMENTS):
        if statement.id not in changed:
            known.append(statement)
        elif not statement.forgotten:
            history = mind.store.mutations(collection=STATEMENTS.name, target=statement.id)
            if then := replay(each for each in history if each.timestamp <= when):
                known.append(STATEMENTS.decode(then))
    return known


def entities_of(mind: Mind, statements: Iterable[Statement]) -> Entities:
    aliases = mind.store.items(ALIASES)
    names = [name for each in statements if each.subject for name in (each.subject, each.object)]
    names += [name for alias in aliases for name in (alias.name, alias.same_as)]
    return Entities(names, {key(alias.name): key(alias.same_as) for alias in aliases})


def due(
    mind: Mind, statements: list[Statement], entities: Entities, latest: str = ""
) -> list[tuple[Statement, Statement]]:
    """The statements that a later value has ended, but that are not stamped yet, each with its successor."""
    predicates = mind.settings(StatementSettings).single_valued
    return list(timeline.successions(statements, entities, predicates, latest))


def settle(mind: Mind, latest: str = "") -> None:
    """Leave one value at a time for each subject and single-valued predicate."""
    with mind.transaction() as tx:
        statements = mind.store.everything(STATEMENTS)
        for old, new in due(mind, statements, entities_of(mind, statements), latest):
            supersede(tx, old, new, by_rule=True)


def supersede(tx: Transaction, old: Statement, new: Statement, *, by_rule: bool = False) -> Statement:
    stamp = {"invalid_at": max(old.valid_at, new.valid_at), "invalidated_by": new.id}
    changes = stamp | ({"state": "superseded"} if old.state == "current" else {})
    guard = ("state", "invalid_at") if by_rule else ()
    reason = f"{quote(old.text, 60)} gave way to {quote(new.text, 60)}"
    return tx.change(STATEMENTS, old.id, "supersede", reason, set=changes, guard=guard)
