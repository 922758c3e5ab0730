"""Goals: the user's list in `operations/goals.yaml`."""

from typing import Any

import msgspec
from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._senses import files
from brain._senses.errors import warn
from brain._senses.events import digest
from brain._senses.secrets.mask import mask
from brain._senses.text import one_line

FILE = "operations/goals.yaml"


class Goal(Struct, frozen=True):
    title: str
    notes: str = ""


class _Entry(Struct, forbid_unknown_fields=True):
    title: str
    notes: str | list[str] = ""


class _Parsed(Struct):
    """The parsed goals file, as cached in `local/`.

    Importing YAML would double the time of a briefing, so the file is parsed once for each edit.
    """

    hash: str = ""
    goals: list[Goal] = []
    problem: str = ""


def listed(brain: OpenBrain) -> list[Goal]:
    """The user's goals, in the file's order.

    A file that cannot be read gives a warning and no goals: the rest of the briefing is still wanted.
    """
    if not (path := brain.root / FILE).is_file():
        return []
    try:
        parsed = _parsed(brain, files.read_text(path, brain.root))
    except ValueError as error:
        warn(f"{path} is not read: {error}.")
        return []
    if parsed.problem:
        advice = "Write each goal as `- title: ...`, with optional `notes: ...` below it."
        warn(f"{path}: {parsed.problem}.\n{advice}")
    return parsed.goals


def _parsed(brain: OpenBrain, text: str) -> _Parsed:
    parsed, hash = brain.local.read("goals", _Parsed), digest(text)
    if parsed.hash != hash:
        try:
            parsed = _Parsed(hash, _parse(text))
        except ValueError as error:
            parsed = _Parsed(hash, problem=one_line(mask(str(error))))
        brain.local.write("goals", parsed)
    return parsed


def _parse(text: str) -> list[Goal]:
    from brain._core import yaml_text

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
