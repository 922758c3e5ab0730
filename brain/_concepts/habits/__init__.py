"""Habits: named settings learned about the user, each with a confidence."""

from collections.abc import Iterator
from datetime import timedelta

from brain._concepts.habits.changes import confirm, contradict, find, learn, shown
from brain._concepts.habits.model import HABITS, Habit, HabitSettings, Learned
from brain._senses.text import one_line
from brain._store.mind import Mind
from brain._store.offer import Line, Offer, Section

__all__ = ["HABITS", "Habit", "Learned", "confident", "confirm", "contradict", "find", "learn", "shown"]


def confident(mind: Mind) -> list[Habit]:
    """The habits that are briefed. The others are hypotheses."""
    least = mind.settings(HabitSettings).confident_at
    return [habit for habit in mind.store.items(HABITS) if habit.confidence >= least]


def _brief(mind: Mind) -> Iterator[Line]:
    for habit in confident(mind):
        category, _, name = one_line(habit.id).partition(".")
        text = f"Preference ({category}), {name}: {shown(habit.value)}"
        yield Line(Section.INSTRUCTIONS, text, "habit", habit.id, habit.confidence)


def _prune(mind: Mind) -> None:
    days = mind.settings(HabitSettings).hypothesis_days
    touched = mind.store.items(HABITS, since=mind.now() - timedelta(days=days))
    kept = {habit.id for habit in (*touched, *confident(mind))}
    if stale := [habit for habit in mind.store.items(HABITS) if habit.id not in kept]:
        with mind.transaction() as tx:
            for habit in stale:
                reason = f"{shown(habit.value)} was not confirmed in {days:g} days"
                tx.change(
                    HABITS, habit.id, "archive", reason, set={"state": "archived"}, guard=["confidence"]
                )


OFFER = Offer(settings=(HabitSettings,), collections=(HABITS,), brief=_brief, prune=_prune)
