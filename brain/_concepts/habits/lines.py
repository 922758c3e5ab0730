"""Habits in the briefing and the inbox. One is an instruction only if the user wrote or approved it."""

from collections.abc import Iterator
from functools import partial

from brain._concepts.habits.changes import learn, shown
from brain._concepts.habits.model import HABITS, Habit, HabitSettings
from brain._senses.events import digest
from brain._senses.text import one_line, quote
from brain._store.approval import written_by_hand
from brain._store.mind import Mind
from brain._store.offer import Decision, Line, Section


def confident(mind: Mind) -> list[Habit]:
    """The habits that are briefed. The others are hypotheses."""
    least = mind.settings(HabitSettings).confident_at
    habits = mind.store.items(HABITS)
    return [each for each in habits if each.confidence >= least and each.rejected != shown(each.value)]


def brief(mind: Mind) -> Iterator[Line]:
    for habit in confident(mind):
        if _is_the_users(mind, habit):
            yield Line(Section.INSTRUCTIONS, _text(habit), "habit", habit.id, habit.confidence)
        else:
            text = f"Recorded: {quote(_text(habit), 500)}"
            yield Line(Section.UNAPPROVED, text, "habit", habit.id, habit.confidence)


def inbox(mind: Mind) -> Iterator[Decision]:
    for habit in confident(mind):
        if not _is_the_users(mind, habit):
            yield Decision(
                id=decision_id(habit),
                kind="habit",
                title=_text(habit),
                evidence=("Any agent can set a habit, so it is only quoted until you approve it.",),
                approve=partial(_decide, habit=habit, type="approve", field="approved"),
                edit=partial(_correct, habit=habit),
                reject=partial(_decide, habit=habit, type="reject", field="rejected"),
            )


def decision_id(habit: Habit) -> str:
    """It changes with the value, so that one set after the inbox was listed is not approved unseen."""
    return digest(habit.id, habit.value)


def _is_the_users(mind: Mind, habit: Habit) -> bool:
    if habit.approved == shown(habit.value):
        return True
    return bool(written_by_hand(mind.store.index(), HABITS, habit.id).get("value") == habit.value)


def _decide(mind: Mind, *, habit: Habit, type: str, field: str) -> None:
    with mind.transaction() as tx:
        tx.change(HABITS, habit.id, type, shown(habit.value), set={field: shown(habit.value)})


def _correct(mind: Mind, value: str, *, habit: Habit) -> None:
    with mind.transaction() as tx:
        value = shown(learn(mind, habit.id, value, "correction", None).value)
        tx.change(HABITS, habit.id, "approve", value, set={"approved": value}, unset=["rejected"])


def _text(habit: Habit) -> str:
    category, _, name = one_line(habit.id).partition(".")
    return f"Preference ({category}), {name}: {shown(habit.value)}"
