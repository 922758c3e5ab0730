"""Habits: named settings learned about the user, each with a confidence."""

from datetime import timedelta

from brain._concepts.habits.changes import confirm, contradict, find, learn, shown
from brain._concepts.habits.lines import brief, confident, inbox
from brain._concepts.habits.model import HABITS, Habit, HabitSettings, Learned
from brain._store.mind import Mind
from brain._store.offer import Offer

__all__ = ["HABITS", "Habit", "Learned", "confident", "confirm", "contradict", "find", "learn", "shown"]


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


OFFER = Offer(settings=(HabitSettings,), collections=(HABITS,), brief=brief, inbox=inbox, prune=_prune)
