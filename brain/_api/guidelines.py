"""`brain.guidelines`."""

import builtins
from collections.abc import Sequence

from brain._api.namespace import Namespace, several
from brain._app.changes import Change, notable_changes
from brain._app.tick import write_derived
from brain._core.brain import OpenBrain
from brain._features.costs.model import Cost, of_rule
from brain._features.guidelines import checks, contradictions, decisions, drafts, plugin
from brain._features.guidelines.evidence import current_statements, summary
from brain._features.guidelines.inbox import best_first
from brain._features.guidelines.model import GUIDELINES, Contradiction, Guideline, drafts_here, in_state
from brain._features.guidelines.repeats.receipts import said
from brain._features.guidelines.suggestions import Suggester, Suggestion
from brain._features.memory.model import Statement
from brain._senses.errors import InputError, warn


class Guidelines(Namespace):
    def add(
        self,
        text: str = "",
        *,
        statements: Sequence[str] = (),
        never: Sequence[str] = (),
        before: Sequence[str] = (),
        needs: Sequence[str] = (),
        at_finish: bool = False,
    ) -> Guideline:
        """Make an active guideline at once, with a check if one is described.

        Without a text, it is the most central of the statements.
        """
        brain, check = self._brain, checks.made(several(never), several(before), several(needs), at_finish)
        central, ids = summary(brain, several(statements)) if statements else ("", [])
        with brain.transaction():
            added = decisions.add(brain, text or central, ids)
            if check and added.check not in (None, check):
                raise InputError(
                    f"That guideline already has a check: {added.check}.\n"
                    f"To replace it, give every option to `brain guidelines check {added.id}`."
                )
            added = checks.attach(brain, added.id, check) if check else added
        return _published(brain, added)

    def check(
        self,
        id: str,
        *,
        never: Sequence[str] = (),
        before: Sequence[str] = (),
        needs: Sequence[str] = (),
        at_finish: bool = False,
    ) -> Guideline:
        """Give an active guideline a check, in place of any other. With no options, the one that fits."""
        brain, check = self._brain, checks.made(several(never), several(before), several(needs), at_finish)
        if not (check := check or self.suggest(id).check):
            raise InputError("No check fits its words. Give one: --never, --before or --at-finish.")
        return _published(brain, checks.attach(brain, id, check))

    def suggest(self, id: str) -> Suggestion:
        """The check that fits a guideline's words and the activity, if one does, with its backtest."""
        guideline = self.get(id)
        return Suggester(self._brain).suggest(guideline.id, guideline.text)

    def uncheck(self, id: str) -> Guideline:
        """Remove a guideline's check. The guideline is still briefed."""
        return _published(self._brain, checks.attach(self._brain, id, None))

    def pause(self, id: str) -> Guideline:
        """Keep a guideline's check from acting until it is resumed."""
        return _published(self._brain, checks.pause(self._brain, id, paused=True))

    def resume(self, id: str) -> Guideline:
        """Let a paused check act again."""
        return _published(self._brain, checks.pause(self._brain, id, paused=False))

    def waive(self, id: str) -> Guideline:
        """Let the next call or finish through that a guideline's check would refuse, within a day."""
        return checks.waive(self._brain, id)

    def receipt(self, id: str) -> checks.Receipt:
        """How often the user said a guideline before and since approval, and how often its check refused."""
        brain, guideline = self._brain, self.get(id)
        times = said(brain, guideline)
        return checks.Receipt(times.before, times.since, checks.fired(brain, guideline))

    def cost(self, id: str) -> Cost:
        """The calls, time and tokens of the turns in which the user sent the agent back for it alone."""
        return of_rule(self._brain, self.get(id).id)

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
