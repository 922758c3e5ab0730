"""Habits in the briefing, the inbox and pruning. One instructs only if the user wrote or approved it."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from brain._core.brain import OpenBrain
from brain._core.plugin import Decision, Line, Plugin, Section
from brain._features.habits.changes import confident, learn
from brain._features.habits.model import HABITS, Habit, HabitSettings, decision_id, shown
from brain._senses.text import one_line, quote
from brain._store.approval import written_by_hand


def brief(brain: OpenBrain) -> Iterator[Line]:
    for habit in confident(brain):
        if _is_the_users(brain, habit):
            yield Line(Section.INSTRUCTIONS, _text(habit), "habit", habit.id, habit.confidence)
        else:
            text = f"Recorded: {quote(_text(habit), 500)}"
            yield Line(Section.UNAPPROVED, text, "habit", habit.id, habit.confidence)


def inbox(brain: OpenBrain) -> Iterator[Decision]:
    for habit in confident(brain):
        if not _is_the_users(brain, habit):
            yield Decision(
                id=decision_id(habit),
                kind="habit",
                title=_text(habit),
                evidence=("Any agent can set a habit, so it is only quoted until you approve it.",),
                approve=partial(_decide, habit=habit, type="approve", field="approved"),
                edit=partial(_correct, habit=habit),
                reject=partial(_decide, habit=habit, type="reject", field="rejected"),
            )


def _is_the_users(brain: OpenBrain, habit: Habit) -> bool:
    if habit.approved == shown(habit.value):
        return True
    return bool(written_by_hand(brain.store.index(), HABITS, habit.id).get("value") == habit.value)


def _decide(brain: OpenBrain, *, habit: Habit, type: str, field: str) -> None:
    with brain.transaction() as tx:
        tx.change(HABITS, habit.id, type, shown(habit.value), set={field: shown(habit.value)})


def _correct(brain: OpenBrain, value: str, *, habit: Habit) -> None:
    with brain.transaction() as tx:
        value = shown(learn(brain, habit.id, value, "correction", None).value)
        tx.change(HABITS, habit.id, "approve", value, set={"approved": value}, unset=["rejected"])


def _text(habit: Habit) -> str:
    category, _, name = one_line(habit.id).partition(".")
    return f"Preference ({category}), {name}: {shown(habit.value)}"


def _prune(brain: OpenBrain) -> None:
    days = brain.settings(HabitSettings).hypothesis_days
    touched = brain.store.items(HABITS, since=brain.now() - timedelta(days=days))
    kept = {habit.id for habit in (*touched, *confident(brain))}
    if stale := [habit for habit in brain.store.items(HABITS) if habit.id not in kept]:
        with brain.transaction() as tx:
            for habit in stale:
                reason = f"{shown(habit.value)} was not confirmed in {days:g} days"
                tx.change(
                    HABITS, habit.id, "archive", reason, set={"state": "archived"}, guard=["confidence"]
                )


PLUGIN = Plugin(settings=(HabitSettings,), collections=(HABITS,), brief=brief, inbox=inbox, prune=_prune)
