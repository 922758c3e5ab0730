"""The guidelines' checks outside the hook: for `brain check`, recipes, and a program's own commands."""

import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from brain._core.brain import OpenBrain, open_personal, workplace
from brain._core.events import checked_events
from brain._features.guidelines import checks
from brain._features.recipes.model import RECIPES
from brain._senses import adoption, clock
from brain._senses.hook.checks import mentioned

_JUST_NOW = timedelta(minutes=1)


def in_force(brain: OpenBrain) -> list[dict[str, Any]]:
    """The checks that the hook enforces: this brain's if it is heard, and the personal brain's."""
    found = [each | {"root": str(brain.root)} for each in checks.compiled(brain)]
    if found and not adoption.is_heard(str(brain.root)):
        found = []
    if personal := open_personal(brain):
        found += [each | {"root": str(personal.root)} for each in checks.compiled(personal)]
    return found


def refusals(brain: OpenBrain, command: str, cwd: str) -> list[tuple[str, str]]:
    """The id and the reason of each check that would refuse a command in a new session."""
    if not (concerned := mentioned(in_force(brain), command, "guards")):
        return []
    from brain._senses.hook import enforcement

    return [
        (check["id"], reason)
        for check, reason in enforcement.refusals(concerned, command, cwd)
        if not enforcement.is_waived(check["root"], check["id"], brain.now())
    ]


def ruled_out_recipes(brain: OpenBrain) -> set[str]:
    """The ids of the recipes that a check would always refuse, and that are therefore not to be passed on."""
    recipes, found = brain.store.items(RECIPES), set()
    bans = [each for each in in_force(brain) if each["never"]] if recipes else []
    for recipe in recipes:
        for check in mentioned(bans, recipe.command, "guards"):
            from brain._senses.shell import patterns

            line = patterns.commands(re.sub(r"<(\w+)>", r"\1", recipe.command))
            if any(patterns.find(pattern, line) for pattern in check["never"]):
                found.add(recipe.id)
    return found


def observe(brain: OpenBrain, events: Iterable[Mapping[str, Any]]) -> int:
    """Add a program's events, and note the needed commands among them that have only just run."""
    cleaned, since = checked_events(brain, events), clock.iso(brain.now() - _JUST_NOW)
    commands = (each for each in cleaned if each["kind"] == "command" and each["ts"] >= since)
    recent = [each for each in commands if not brain.activity.get(each["id"])]
    known = in_force(brain) if recent and not brain.dry else []
    for event in recent:
        if concerned := mentioned(known, event["command"], "awaits"):
            from brain._senses.hook import enforcement

            cwd = event.get("cwd") or str(workplace(brain.root))
            enforcement.note_outcome(concerned, event["command"], cwd, event.get("ok"))
    return brain.activity.add(cleaned)
