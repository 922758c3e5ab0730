"""`brain.statements`."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from datetime import datetime
from functools import partial

from brain._api.namespace import Namespace, several
from brain._features.memory.model import STATEMENTS, Alias, Claim, Entity, Statement
from brain._features.memory.statements import changes, claims, ledger
from brain._store.approval import speaks_for_user


class Statements(Namespace):
    def add(
        self,
        text: str = "",
        *,
        aspect: str = "knowledge",
        subject: str = "",
        predicate: str = "",
        object: str = "",
        valid_at: datetime | None = None,
        episode: str = "",
        asserted_by: str = "user",
        confirmed: bool | None = None,
        replaces: Sequence[str] = (),
        single_valued: bool = False,
    ) -> Statement:
        """Record a statement. What was said before, or rejected, is returned as it stands: see its `state`.

        What the user asserts is confirmed, unless `confirmed` says otherwise.
        """
        if not speaks_for_user(self._brain.store.actor):
            asserted_by, confirmed = "agent", False
        claim = Claim(
            text=text,
            aspect=aspect,
            subject=subject,
            predicate=predicate,
            object=object,
            valid_at=valid_at,
            episode=episode,
            asserted_by=asserted_by,
            confirmed=asserted_by == "user" if confirmed is None else confirmed,
            replaces=several(replaces),
            single_valued=single_valued,
        )
        return claims.record_claim(self._brain, claim)

    def get(self, id: str) -> Statement:
        """One statement, in whatever state."""
        return self._brain.store.find(STATEMENTS, id)

    def list(
        self, *, aspect: str = "", entity: str = "", as_of: datetime | None = None, finished: bool = False
    ) -> builtins.list[Statement]:
        """What holds now or is about to, or held at `as_of`, oldest first. With `finished`, all others."""
        select = partial(ledger.select, self._brain, aspect=aspect, entity=entity, as_of=as_of)
        if not finished:
            return select(ended=False)
        holding = {each.id for each in select(ended=False)}
        return [each for each in select(ended=True) if each.id not in holding]

    def entities(self) -> builtins.list[Entity]:
        """What the statements are about, each with its type where the rules or a judge could tell."""
        from brain._features.memory.statements import types

        return types.listed(self._brain)

    def retire(self, *ids: str, at: datetime | None = None) -> builtins.list[Statement]:
        """End statements that were true, all at one instant."""
        return changes.retire(self._brain, ids, at=at)

    def reject(self, *ids: str) -> builtins.list[Statement]:
        """Mark statements as never true. They stay rejected when they are asserted again."""
        return changes.reject(self._brain, ids)

    def restore(self, *ids: str) -> builtins.list[Statement]:
        """Lift a rejection or a retirement."""
        return changes.restore(self._brain, ids)

    def confirm(self, *ids: str) -> builtins.list[Statement]:
        """Say, as the user, that statements are right."""
        return changes.confirm(self._brain, ids)

    def alias(self, name: str, same_as: str) -> Alias:
        """Make two names one entity."""
        return changes.alias(self._brain, name, same_as)

    def split(self, name: str) -> Alias:
        """Make a name an entity of its own: no alias, and not short for a longer name."""
        return changes.alias(self._brain, name, name)
