"""Chooses, from the uses of a tool, the commands that are recipes. These rules read and write nothing."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from statistics import median

from brain._features.recipes.commands import Tool, Use
from brain._features.recipes.model import LONG_SECONDS, Recipe, RecipeSettings
from brain._senses.events import digest
from brain._senses.secrets.mask import MASK

_RECENT = 12  # The latest sessions, which decide between two ways of calling a tool.
_LEAD = 2  # By this many of them a way must lead to displace the one that is known.
_BROKEN_SESSIONS = 2
_SUCCESSOR_SESSIONS = 3
_MISSED_TURNS = 3
_EVIDENCE = 3


def recipe_id(tool: Tool, *, pattern: bool = False) -> str:
    """An id that every machine gives to this tool's recipe."""
    words = re.findall(r"[a-z0-9]+", f"{tool.folder} {tool.name}".lower())
    slug = "-".join(list(dict.fromkeys(words))[-4:])[-32:].strip("-") or "recipe"
    return f"{slug}-{digest(tool.folder, tool.name, pattern)[:4]}"


def recipes(
    tool: Tool, uses: Sequence[Use], known: dict[str, Recipe], settings: RecipeSettings
) -> Iterator[Recipe]:
    """A tool's recipes: its usual command and, for tests or where there is none, its usual pattern."""
    least = settings.unnamed_sessions if tool.job in ("other", "install") else settings.sessions
    whole = _best(tool, uses, known, least, pattern=False)
    if whole:
        yield whole
    wants_pattern = tool.job == "test" or not (whole or tool.job == "other")
    if wants_pattern and (some := _best(tool, uses, known, least, pattern=True)):
        yield some


def is_broken(command: str, uses: Sequence[Use], since: datetime | None = None) -> bool:
    """Whether a command could not run in several sessions since it last did."""
    mine = [use for use in uses if command == (use.command or use.pattern)]
    ran = [use for use in uses if use.verdict != "broken" and command in (use.command, use.pattern)]
    last = max(filter(None, [since, *(use.ts for use in ran)]), default=None)
    return _sessions([use for use in mine if not last or use.ts > last]) >= _BROKEN_SESSIONS


def has_succeeded(new: Sequence[Use], old: Sequence[Use], old_last_used: datetime) -> bool:
    """Whether one tool has taken over from another: it came as that one went, and that one is overdue."""
    new, old = ([use for use in uses if use.verdict != "broken"] for uses in (new, old))
    if not (new and old):
        return False
    last = max(old_last_used, old[-1].ts)
    before, after = [use for use in new if use.ts <= last], [use for use in new if use.ts > last]
    usual_gap = (old[-1].ts - old[0].ts) / max(_sessions(old) - 1, 1)
    return (
        _sessions(after) >= max(_SUCCESSOR_SESSIONS, 3 * _sessions(before))
        and new[0].ts > old[0].ts
        and new[-1].ts - last > _MISSED_TURNS * usual_gap
    )


def _best(
    tool: Tool, uses: Sequence[Use], known: dict[str, Recipe], least: int, *, pattern: bool
) -> Recipe | None:
    ran = [use for use in uses if use.verdict != "broken"]
    ways: dict[str, list[Use]] = {}
    for use in ran:
        ways.setdefault(use.pattern if pattern else use.command, []).append(use)

    def proven_among(ways: dict[str, list[Use]]) -> dict[str, list[Use]]:
        return {
            way: mine
            for way, mine in ways.items()
            if way and _is_proven(mine, ran, least, pattern=pattern) and not _fails_often(way, mine, uses)
        }

    if not (proven := proven_among(ways) or proven_among(_with_variants(ways))):
        return None
    id = recipe_id(tool, pattern=pattern)
    latest_first = dict.fromkeys(
        use.session for use in reversed(ran) if (use.pattern if pattern else use.command)
    )
    recent = list(latest_first)[:_RECENT]

    def merit(way: str) -> tuple[bool, float, int, int, str]:
        mine = proven[way]
        lately = _sessions([use for use in mine if use.session in recent])
        head_start = _LEAD - 0.5 if id in known and known[id].command == way else 0
        waits = tool.job == "ci" and "watch" in way
        weight = 1 if mine[0].filling else 2  # A call without operands does the whole job.
        return waits, weight * lately + head_start, _sessions(mine), -len(way), way

    command = max(proven, key=merit)
    mine = proven[command]
    seconds = int(median([use.seconds for use in mine if use.seconds][-9:] or [0]))
    return Recipe(
        id=id,
        command=command,
        job="test-one" if pattern and tool.job == "test" else tool.job,
        folder=tool.folder,
        task=tool.task,
        seconds=seconds if seconds >= LONG_SECONDS and tool.job != "start" else 0,
        sessions=_sessions(mine),
        last_used=mine[-1].ts.replace(microsecond=0),
        evidence=tuple(use.event for use in mine[-_EVIDENCE:]),
    )


def _with_variants(ways: dict[str, list[Use]]) -> dict[str, list[Use]]:
    """Each way that has worked, with the uses of those that only add options to it."""
    return {
        way: sorted(
            (use for other in ways if f"{other} -".startswith(f"{way} -") for use in ways[other]), key=_when
        )
        for way, mine in ways.items()
        if any(use.verdict == "worked" for use in mine)
    }


def _when(use: Use) -> datetime:
    return use.ts


def _is_proven(mine: Sequence[Use], ran: Sequence[Use], least: int, *, pattern: bool) -> bool:
    """Whether a way to call a tool has recurred and worked, with operands that vary or are the usual."""
    if _sessions(mine) < least or all(use.verdict != "worked" for use in mine):
        return False
    if MASK in (mine[0].pattern if pattern else mine[0].command):  # It was redacted since it was counted.
        return False
    if pattern:
        return len({use.filling for use in mine}) > 1 or not mine[0].command
    return not mine[0].filling or 4 * _sessions(mine) >= _sessions(ran)


def _fails_often(way: str, mine: Sequence[Use], uses: Sequence[Use]) -> bool:
    broken = {use.session for use in uses if use.verdict == "broken" and way == (use.command or use.pattern)}
    return is_broken(way, uses) or len(broken) > 2 * _sessions(mine)


def _sessions(uses: Sequence[Use]) -> int:
    return len({use.session for use in uses})
