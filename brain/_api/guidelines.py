"""`brain.guidelines`."""

import builtins
from collections.abc import Sequence

from brain._api.namespace import Namespace, several
from brain._app.changes import Change, notable_changes
from brain._app.tick import write_derived
from brain._core.brain import OpenBrain
from brain._features.guidelines import contradictions, decisions, drafts, plugin
from brain._features.guidelines.evidence import current_statements, summary
from brain._features.guidelines.model import GUIDELINES, Contradiction, Guideline, drafts_here, in_state
from brain._features.guidelines.repeats.inbox import best_first
from brain._features.memory.model import Statement
from brain._senses.errors import warn


class Guidelines(Namespace):
    def add(self, text: str = "", *, statements: Sequence[str] = ()) -> Guideline:
        """Make an active guideline at once. Without a text, it is the most central of the statements."""
        brain = self._brain
        central, ids = summary(brain, several(statements)) if statements else ("", [])
        return _published(brain, decisions.add(brain, text or central, ids))

    def list(self, *, finished: bool = False) -> builtins.list[Guideline]:
        """The active guidelines and then the proposed ones, best first, or else those that are neither."""
        brain = self._brain
        if finished:
            return brain.store.items(GUIDELINES, finished=True)
        return in_state(brain, "active") + best_first(brain)

    def get(self, id: str) -> Guideline:
        """One guideline, in any state."""
        return self._brain.store.find(GUIDELINES, id)

    def evidence(self, id: str) -> builtins.list[Statement]:
        """The statements behind a guideline that still hold."""
        return current_statements(self._brain, self._brain.store.find(GUIDELINES, id).statements)

    def edit(self, id: str, text: str) -> Guideline:
        """Reword an active guideline."""
        return _published(self._brain, decisions.edit(self._brain, id, text))

    def retire(self, id: str) -> Guideline:
        """Stop briefing a guideline."""
        return _published(self._brain, decisions.retire(self._brain, id))

    def settle(self, id: str, keep: contradictions.Side) -> Contradiction:
        """Keep the `earlier` side of a contradiction, the `later` one, or `both`."""
        return contradictions.resolve_contradiction(self._brain, id, keep)

    def draft(self) -> builtins.list[Change]:
        """Look once at each new statement and propose guidelines, with the user's judge if there is one."""
        from brain._judge.choice import configured_judges

        brain, judges = self._brain, configured_judges()
        if not drafts_here(brain):
            warn("Another machine drafts: see guidelines.drafted_on in config.yaml.")
            return []
        with brain.store.collect_mutations() as logged:
            plugin.note_prompts(brain)
            plugin.note_episodes(brain)
            plugin.find_repeats(brain)
            drafts.draft(brain)
            if judges and not brain.dry:
                from brain._app import questions
                from brain._features.guidelines import questions as guideline_questions

                questions.consult(brain, judges, guideline_questions.TOPICS)
        return notable_changes(brain, logged)


def _published(brain: OpenBrain, guideline: Guideline) -> Guideline:
    write_derived(brain)
    return guideline
