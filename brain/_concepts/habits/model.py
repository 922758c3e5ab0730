"""A habit, and the numbers that move its confidence."""

from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct

from brain._concepts.habits.layout import ByCategory
from brain._store.collection import Collection, changing
from brain._store.mutation import Fields
from brain._store.settings import Settings, about

Learned = Literal["correction", "reinforcement", "inference"]


class HabitSettings(Settings, frozen=True):
    section = "habits"
    correction: Annotated[float, about("Confidence of a habit that the user stated", most=1)] = 0.9
    reinforcement: Annotated[float, about("Confidence of one that was seen to hold", most=1)] = 0.6
    inference: Annotated[float, about("Confidence of one that was guessed", most=1)] = 0.4
    confirm_by: Annotated[float, about("Share of the doubt that a confirmation removes", most=1)] = 0.3
    contradict_by: Annotated[float, about("Share of the confidence that a contradiction costs", most=1)] = 0.5
    confident_at: Annotated[float, about("Confidence from which a habit is briefed", most=1)] = 0.7
    hypothesis_days: Annotated[float, about("Days before an untouched hypothesis is archived", most=1e5)] = 90


class Habit(Struct, frozen=True, rename="camel"):
    """A named setting learned about the user. Its id is a category, a dot and a name."""

    id: str
    value: Any = ""
    confidence: Annotated[float, Meta(ge=0, le=1)] = 0.4
    learned_by: Learned = "inference"
    confirmations: int = 0
    contradictions: int = 0
    state: Literal["active", "archived"] = "active"
    approved: str | None = None  # The value, as it is shown, that the user last approved.
    rejected: str | None = None


def _adopt(fields: Fields) -> Fields:
    """Agents that kept a brainmd folder each named the field for how a habit was learned in their own way."""
    said = " ".join(str(value).lower() for key, value in fields.items() if key != "value")
    learned = next((way for way in get_args(Learned) if way in said), "inference")
    if "explicit" in said:
        learned = "correction"
    return {"confidence": getattr(HabitSettings(), learned), "learnedBy": learned} | fields


HABITS = Collection(
    name="habits",
    noun="habit",
    type=Habit,
    layout=ByCategory(),
    file="habits/preferences.json",
    archive="habits/preferences.archive.json",
    kept=("confirmations", "contradictions"),
    adopt=_adopt,
    reserved=changing("approved", "rejected"),
)
