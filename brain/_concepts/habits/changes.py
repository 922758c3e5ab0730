"""Setting, confirming and contradicting habits."""

import re
import warnings
from typing import Any, get_args

from brain._concepts.habits.layout import CATEGORIES
from brain._concepts.habits.model import HABITS, Habit, HabitSettings, Learned
from brain._senses.errors import BrainWarning, InputError
from brain._senses.text import one_line
from brain._store.collection import plain
from brain._store.layout import inline
from brain._store.mind import Mind

LONGEST_VALUE = 300


def shown(value: Any) -> str:
    return one_line(value if isinstance(value, str) else inline(value), LONGEST_VALUE)


def find(mind: Mind, id: str) -> Habit:
    """By its id, or by its name alone where only one category has it."""
    habits = mind.store.items(HABITS)
    named = [each for each in habits if id in (each.id, each.id.partition(".")[2])]
    if len(named) > 1:
        raise InputError(f"{id!r} could mean {' or '.join(each.id for each in named)}.")
    if not named:
        raise InputError(f"There is no habit {id[:80]!r}. `brain habits list` shows them all.")
    return named[0]


def learn(mind: Mind, id: str, value: Any, learned_by: Learned, confidence: float | None) -> Habit:
    _check(value, learned_by, confidence)
    if confidence is None:
        confidence = getattr(mind.settings(HabitSettings), learned_by)
    reason = f"{shown(value)}, by {learned_by}"
    with mind.transaction() as tx:
        if (known := mind.store.get(HABITS, id)) is None:
            _check_id(mind, id)
            return tx.create(HABITS, Habit(id, value, confidence, learned_by), "learn", reason)
        is_outranked = known.learned_by == "correction" and learned_by != "correction"
        if known.state == "active" and is_outranked:
            if known.value != plain(value):
                message = f"{id} stays {shown(known.value)}: only a correction can replace a correction."
                warnings.warn(message, BrainWarning, stacklevel=3)
            return known
        if known.state == "active" and known.value == plain(value) and learned_by != "correction":
            return tx.change(
                HABITS, id, "learn", reason, set={"confidence": max(confidence, known.confidence)}
            )
        fresh = {"value": value, "confidence": confidence, "learned_by": learned_by, "state": "active"}
        # Guarded, so that a correction made on another machine wins whichever came last.
        guard = () if learned_by == "correction" else ("learned_by",)
        return tx.change(HABITS, id, "learn", reason, set=fresh, guard=guard)


def confirm(mind: Mind, id: str) -> Habit:
    with mind.transaction() as tx:
        habit = find(mind, id)
        confidence = habit.confidence + (1 - habit.confidence) * mind.settings(HabitSettings).confirm_by
        learned_by = "correction" if habit.learned_by == "correction" else "reinforcement"
        return tx.change(
            HABITS,
            habit.id,
            "confirm",
            f"{shown(habit.value)} held again",
            set={"confidence": round(confidence, 2), "learned_by": learned_by},
            add={"confirmations": 1},
        )


def contradict(mind: Mind, id: str) -> Habit:
    with mind.transaction() as tx:
        habit = find(mind, id)
        confidence = habit.confidence * (1 - mind.settings(HabitSettings).contradict_by)
        return tx.change(
            HABITS,
            habit.id,
            "contradict",
            f"{shown(habit.value)} did not hold",
            set={"confidence": round(confidence, 2)},
            add={"contradictions": 1},
        )


def _check(value: Any, learned_by: str, confidence: float | None) -> None:
    if learned_by not in get_args(Learned):
        raise InputError(f"A habit is learned by {', '.join(get_args(Learned))}, not by {learned_by!r}.")
    if confidence is not None and not 0 <= confidence <= 1:
        raise InputError("A confidence must be from 0 to 1.")
    text = value if isinstance(value, str) else inline(value)
    if value is None or not text.strip() or len(text) > LONGEST_VALUE:
        raise InputError(f"A habit needs a value of 1 to {LONGEST_VALUE} characters.")


def _check_id(mind: Mind, id: str) -> None:
    category, _, name = id.partition(".")
    categories = sorted({*CATEGORIES, *(each.id.partition(".")[0] for each in mind.store.items(HABITS))})
    if category not in categories or not re.fullmatch(r"\w[\w.-]{0,79}", name):
        raise InputError(
            f"Name a habit CATEGORY.NAME, such as technical.editor. The categories: {', '.join(categories)}."
        )
