"""Loads the compiled checks, and picks those that a firing of the hook may concern.

Every call passes through here, so nothing is parsed or imported until a check is concerned.
"""

from __future__ import annotations

import os

from brain._senses import files, find
from brain._senses.hosts import hooks
from brain._senses.hosts.fields import parsed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from brain._senses.hosts.fields import Record

SOURCE = "habits/guidelines.json"
COMPILED = os.path.join("local", "checks.json")
REFUSALS = os.path.join("local", "refusals")  # A file for each, until a tick counts it.

_LARGEST = 4_000_000
_NOT_LETTERS = {code: " " for code in range(128) if not chr(code).isalpha()}


def in_force(root: str, recompile: Callable[[str], list[Record]]) -> list[Record]:
    """The checks of the brain at `root` and of the personal one, each with its brain as `root`.

    `recompile` is called for a brain whose guidelines have changed since they were compiled.
    """
    found = []
    for brain in dict.fromkeys((root, find.personal_brain())):
        compiled, source = (
            parsed(files.read_bytes(f"{brain}/{COMPILED}", _LARGEST) or b"{}"),
            f"{brain}/{SOURCE}",
        )
        if compiled.get("stamp") == files.stamp(source):
            checks = compiled["checks"]
        else:
            checks = recompile(brain) if compiled or b'"check"' in files.read_bytes(source, _LARGEST) else []
        if checks and brain != root:
            files.refuse_links(brain, ("local",))
        found += [check | {"root": brain} for check in checks]
    return found


def concerned(checks: list[Record], hook: hooks.Hook) -> list[Record]:
    """The checks that may have something to do or to note at this moment."""
    if hook.moment == hooks.BEFORE:
        return mentioned(checks, hook.command, "guards", "awaits")
    if hook.moment == hooks.AFTER:
        return mentioned(checks, hook.command, "awaits")
    is_a_turns_edge = hook.moment in (hooks.START, hooks.PROMPT, hooks.STOP) and hook.can_refuse(hooks.STOP)
    return [check for check in checks if check["at_finish"]] if is_a_turns_edge and not hook.agent else []


def mentioned(checks: list[Record], command: str, *roles: str) -> list[Record]:
    """The checks whose words a command holds: those that it `guards`, or those whose passing it `awaits`."""
    words = letter_runs(command) if checks else set()
    return [
        check for check in checks if any(words.issuperset(hint) for role in roles for hint in check[role])
    ]


def letter_runs(text: str) -> set[str]:
    """The words of a text, such that `/bin/pip3` holds `pip` and `pnpm` does not hold `npm`."""
    return set(text.translate(_NOT_LETTERS).split())
