"""What the user has allowed on this machine: repairs for a host, and cures for a project.

The answers are in the user's config folder, so a brain that arrives by a clone or a pull brings none.
"""

from __future__ import annotations

import json
import os

from brain._senses import files
from brain._senses.errors import BrainError
from brain._senses.find import config_folder

Answers = dict[str, dict[str, bool]]  # By subject, and then by folder.

_EVERYWHERE = "*"


def path() -> str:
    return os.path.join(config_folder(), "consent.json")


def answer(subject: str, folder: str) -> bool | None:
    """What the user said of a host for this brain, or of a cure for this project. None if nothing."""
    try:
        given = read().get(subject, {})
    except BrainError:
        return None
    found = given.get(os.path.realpath(folder), given.get(_EVERYWHERE))
    return found if isinstance(found, bool) else None


def record(subject: str, folder: str | None, allowed: bool | None) -> None:
    """Record an answer for one folder, or with None for all. An answer of None withdraws the last one."""
    if (text := changed(subject, folder, allowed)) is not None:
        files.replace(os.path.realpath(path()), text.encode())


def copy(folder: str, to: str) -> None:
    """Let the answers about a brain hold for the place that it moves to."""
    for subject, given in read().items():
        if (allowed := given.get(os.path.realpath(folder))) is not None:
            record(subject, to, allowed)


def changed(subject: str, folder: str | None, allowed: bool | None) -> str | None:
    """The text of the file with this answer in it, or None if it says so already."""
    before = read()
    place = os.path.realpath(folder) if folder else _EVERYWHERE
    given = {key: value for key, value in before.get(subject, {}).items() if key != place}
    if folder is None and allowed is False:
        given = {}  # A no for every project leaves no exception behind.
    elif allowed is not None:
        given[place] = allowed
    after = {key: value for key, value in (before | {subject: given}).items() if value}
    return None if after == before else json.dumps(after, indent=2, sort_keys=True) + "\n"


def read() -> Answers:
    """Every answer. A file that cannot be read is a BrainError."""
    try:
        with open(path(), encoding="utf-8-sig") as file:
            answers = json.loads(file.read().strip() or "{}")
        if not (isinstance(answers, dict) and all(isinstance(each, dict) for each in answers.values())):
            raise ValueError("it must hold an object of objects")
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise BrainError(f"{path()} cannot be read: {error}\nMend it or delete it.") from None
    return answers
