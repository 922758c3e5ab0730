"""A habit, its settings, and the layout of brainmd's `preferences.json` that holds it."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct

from brain._core.settings import Settings, about
from brain._senses.events import digest
from brain._senses.text import one_line
from brain._store.collection import Collection, changing
from brain._store.layout import Document, block, inline, parse_object, render_field_per_line
from brain._store.mutation import Fields

CATEGORIES = ("communication", "lifestyle", "technical")

LONGEST_VALUE = 300


class ByCategory:
    """The layout of `preferences.json`.

    The habit `technical.editor` is the entry `editor` in the category `technical`.
    """

    def parse(self, text: str) -> Document:
        document = Document([], {})
        for key, value in parse_object(text).items():
            if isinstance(value, dict) and "." not in key:
                document.items.extend(
                    _entry(entry) | {"id": f"{key}.{name}"} for name, entry in value.items()
                )
            elif key in CATEGORIES:
                raise ValueError(f'"{key}" must be an object of habits by name')
            else:
                document.rest[key] = value
        return document

    def render_item(self, item: Fields) -> str:
        return render_field_per_line(item)

    def render(self, rest: Fields, items: Mapping[str, str]) -> str:
        categories: dict[str, list[tuple[str, str]]] = {category: [] for category in CATEGORIES}
        for id, text in items.items():
            category, _, name = id.partition(".")
            categories.setdefault(category, []).append((name, text))
        members = [(key, inline(value)) for key, value in rest.items()]
        return block(members + [(key, block(entries, depth=1)) for key, entries in categories.items()]) + "\n"


def _entry(written: object) -> Fields:
    """A habit's fields, from an entry of any shape.

    In brainmd the agent chose the shape, and a person may write just a value.
    """
    if isinstance(written, dict) and written.keys() & {"value", "learnedBy", "rev"}:
        return written
    if isinstance(written, dict) and "confidence" in written:
        value = {key: each for key, each in written.items() if key != "confidence"}
        return {"value": value, "confidence": written["confidence"]}
    return {"value": written}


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
    """Complete a habit from brainmd or a person with its confidence and how it was learned.

    Agents that kept a brainmd folder each named that field in their own way.
    """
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


def shown(value: Any) -> str:
    return one_line(value if isinstance(value, str) else inline(value), LONGEST_VALUE)


def decision_id(habit: Habit) -> str:
    """It changes with the value, so that one set after the inbox was listed is not approved unseen."""
    return digest(habit.id, habit.value)
