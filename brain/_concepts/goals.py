"""Goals: the user's list in `operations/goals.yaml`."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from brain._senses import files
from brain._senses.errors import warn
from brain._senses.events import digest
from brain._senses.mask import mask
from brain._senses.text import one_line
from brain._store.mind import Mind
from brain._store.offer import Line, Offer, Section

FILE = "operations/goals.yaml"


class Goal(Struct, frozen=True):
    title: str
    notes: str = ""


class _Entry(Struct, forbid_unknown_fields=True):
    title: str
    notes: str | list[str] = ""


class _Parsed(Struct):
    """Importing YAML would double the time of a briefing, so the file is parsed once for each edit."""

    hash: str = ""
    goals: list[Goal] = []
    problem: str = ""


def listed(mind: Mind) -> list[Goal]:
    """A file that cannot be read gives a warning and no goals: the rest of the briefing is still wanted."""
    if not (path := mind.root / FILE).is_file():
        return []
    try:
        parsed = _parsed(mind, files.read_text(path, mind.root))
    except ValueError as error:
        warn(f"{path} is not read: {error}.")
        return []
    if parsed.problem:
        advice = "Write each goal as `- title: ...`, with optional `notes: ...` below it."
        warn(f"{path}: {parsed.problem}.\n{advice}")
    return parsed.goals


def _parsed(mind: Mind, text: str) -> _Parsed:
    parsed, hash = mind.local.read("goals", _Parsed), digest(text)
    if parsed.hash != hash:
        try:
            parsed = _Parsed(hash, _parse(text))
        except ValueError as error:
            parsed = _Parsed(hash, problem=one_line(mask(str(error))))
        mind.local.write("goals", parsed)
    return parsed


def _parse(text: str) -> list[Goal]:
    from brain._store import yaml_text

    found = yaml_text.parse(text, typed=False)
    if isinstance(found, dict) and "goals" in found:
        found = found["goals"]
    entries = found or []
    if not isinstance(entries, list):
        raise ValueError("expected a list of goals")
    return [_goal(number, entry) for number, entry in enumerate(entries, 1) if entry]


def _goal(number: int, found: Any) -> Goal:
    try:
        entry = _Entry(found) if isinstance(found, str) else msgspec.convert(found, _Entry)
    except msgspec.ValidationError as error:
        raise ValueError(f"goal {number}: {error}") from None
    if not entry.title.strip():
        raise ValueError(f"goal {number} has no title")
    notes = entry.notes if isinstance(entry.notes, str) else "; ".join(entry.notes)
    return Goal(one_line(mask(entry.title), 250), one_line(mask(notes), 600))


def _brief(mind: Mind) -> Iterator[Line]:
    for number, goal in enumerate(listed(mind)):
        text = f"Goal: {goal.title}" + (f" ({goal.notes})" if goal.notes else "")
        yield Line(Section.LOOPS, text, "goal", rank=-number)


OFFER = Offer(brief=_brief)
