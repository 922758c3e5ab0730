"""`brain.guidelines`."""

import builtins
from collections.abc import Sequence

from brain._api.namespace import Namespace, several
from brain._concepts.guidelines import GUIDELINES, Contradiction, Guideline, decisions, in_state
from brain._concepts.statements import Statement
from brain._flows.changes import Change, news
from brain._flows.drafting import disputes, passes
from brain._flows.drafting.evidence import behind, summary
from brain._flows.offered import drafting
from brain._flows.tick import settle
from brain._senses.errors import warn
from brain._store.mind import Mind


class Guidelines(Namespace):
    def add(self, text: str = "", *, statements: Sequence[str] = ()) -> Guideline:
        """Make an active guideline at once. Without a text, it is the most central of the statements."""
        mind = self._mind
        central, ids = summary(mind, several(statements)) if statements else ("", [])
        return _published(mind, decisions.add(mind, text or central, ids))

    def list(self, *, finished: bool = False) -> builtins.list[Guideline]:
        """The active guidelines and then the proposed ones, or else those that are neither."""
        mind = self._mind
        if finished:
            return mind.store.items(GUIDELINES, finished=True)
        return in_state(mind, "active") + in_state(mind, "proposed")

    def get(self, id: str) -> Guideline:
        """One guideline, in any state."""
        return self._mind.store.find(GUIDELINES, id)

    def evidence(self, id: str) -> builtins.list[Statement]:
        """The statements behind a guideline that still hold."""
        return behind(self._mind, self._mind.store.find(GUIDELINES, id).statements)

    def edit(self, id: str, text: str) -> Guideline:
        """Reword an active guideline."""
        return _published(self._mind, decisions.edit(self._mind, id, text))

    def retire(self, id: str) -> Guideline:
        """Stop briefing a guideline."""
        return _published(self._mind, decisions.retire(self._mind, id))

    def settle(self, id: str, keep: disputes.Side) -> Contradiction:
        """Keep the `earlier` side of a contradiction, the `later` one, or `both`."""
        return disputes.settle(self._mind, id, keep)

    def draft(self) -> builtins.list[Change]:
        """Look once at each new statement and propose guidelines, with the user's judge if there is one."""
        from brain._judge.choice import chosen

        mind, judges = self._mind, chosen()
        if not passes.drafts_here(mind):
            warn("Another machine drafts: see guidelines.drafted_on in config.yaml.")
            return []
        with mind.store.watching() as logged:
            drafting.note_prompts(mind)
            drafting.note_episodes(mind)
            passes.draft(mind)
            if judges and not mind.dry:
                from brain._flows.judging import consulting, guidelines

                consulting.consult(mind, judges, guidelines.TOPICS)
        return news(mind, logged)


def _published(mind: Mind, guideline: Guideline) -> Guideline:
    settle(mind)
    return guideline
