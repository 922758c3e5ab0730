"""Setting, confirming and contradicting habits."""

import re
from typing import Any, get_args

from brain._core.brain import OpenBrain
from brain._features.habits.model import (
    CATEGORIES,
    HABITS,
    LONGEST_VALUE,
    Habit,
    HabitSettings,
    Learned,
    shown,
)
from brain._senses.errors import InputError, warn
from brain._senses.secrets.mask import mask, mask_all
from brain._store.collection import plain
from brain._store.layout import inline


def find(brain: OpenBrain, id: str) -> Habit:
    """The habit with this id, or with this name alone where only one category has it."""
    habits = brain.store.items(HABITS)
    named = [each for each in habits if id in (each.id, each.id.partition(".")[2])]
    if len(named) > 1:
        raise InputError(f"{id!r} could mean {' or '.join(each.id for each in named)}.")
    if not named:
        raise InputError(f"There is no habit {id[:80]!r}. `brain habits list` shows them all.")
    return named[0]


def learn(brain: OpenBrain, id: str, value: Any, learned_by: Learned, confidence: float | None) -> Habit:
    """Create a habit or set its value. Only a correction can replace a corrected value."""
    _check(value, learned_by, confidence)
    value = mask_all(value, id.partition(".")[2])  # Its name may be all that marks it as a secret.
    if confidence is None:
        confidence = getattr(brain.settings(HabitSettings), learned_by)
    fresh = {"value": value, "confidence": confidence, "learned_by": learned_by, "state": "active"}
    reason, fields = f"{shown(value)}, by {learned_by}", HABITS.encode(fresh)
    with brain.transaction() as tx:
        if (known := brain.store.get(HABITS, id)) is None:
            _check_id(brain, id)
        if learned_by == "correction":
            # Both created and set, so that it wins over a guess that another machine made first.
            tx.write(HABITS, id, "learn", reason, create=None if known else fields, set=fields)
        elif known is None:
            tx.write(HABITS, id, "learn", reason, create=fields)
        elif changes := _guessed(known, fresh):
            tx.change(HABITS, id, "learn", reason, set=changes, guard=["learned_by"])
        return brain.store.find(HABITS, id)


def _guessed(known: Habit, fresh: dict[str, Any]) -> dict[str, Any]:
    """The fields of a known habit that an inference or a reinforcement may change."""
    if known.state != "active":
        return fresh
    if known.value == plain(fresh["value"]):
        return {"confidence": max(fresh["confidence"], known.confidence)}
    if known.learned_by != "correction":
        return fresh
    warn(f"{known.id} stays {shown(known.value)}: only a correction can replace a correction.")
    return {}


def confirm(brain: OpenBrain, id: str) -> Habit:
    """Raise the confidence of a habit that held again."""
    with brain.transaction() as tx:
        habit = find(brain, id)
        confidence = habit.confidence + (1 - habit.confidence) * brain.settings(HabitSettings).confirm_by
        learned_by = "correction" if habit.learned_by == "correction" else "reinforcement"
        return tx.change(
            HABITS,
            habit.id,
            "confirm",
            f"{shown(habit.value)} held again",
            set={"confidence": round(confidence, 2), "learned_by": learned_by},
            add={"confirmations": 1},
        )


def contradict(brain: OpenBrain, id: str) -> Habit:
    """Lower the confidence of a habit that did not hold."""
    with brain.transaction() as tx:
        habit = find(brain, id)
        confidence = habit.confidence * (1 - brain.settings(HabitSettings).contradict_by)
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


def _check_id(brain: OpenBrain, id: str) -> None:
    category, _, name = id.partition(".")
    if mask(id) != id:
        raise InputError("That name looks like a secret, and a habit's name is stored as it is.")
    categories = sorted({*CATEGORIES, *(each.id.partition(".")[0] for each in brain.store.items(HABITS))})
    if category not in categories or not re.fullmatch(r"\w[\w.-]{0,79}", name):
        raise InputError(
            f"Name a habit CATEGORY.NAME, such as technical.editor. The categories: {', '.join(categories)}."
        )


def confident(brain: OpenBrain) -> list[Habit]:
    """The habits that are briefed. The others are hypotheses."""
    least = brain.settings(HabitSettings).confident_at
    habits = brain.store.items(HABITS)
    return [each for each in habits if each.confidence >= least and each.rejected != shown(each.value)]
