"""Counts the jobs in new calls, and writes the recipes that the counts bear out."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from brain._core.brain import OpenBrain, project_of
from brain._features.lessons.model import LESSONS
from brain._features.lessons.refusals import ways_round
from brain._features.recipes import choice, commands
from brain._features.recipes.checkouts import Checkouts
from brain._features.recipes.commands import Tool, Use
from brain._features.recipes.model import RECIPES, Recipe, RecipeSettings
from brain._senses.shell.parser import parse
from brain._senses.text import count
from brain._store.event import Event
from brain._store.transaction import Transaction

_NOTE = "recipes"
_MOST_TOOLS = 400
_MOST_USES = 150  # Of one tool.
_MOST_SESSIONS = 1_000
_LOOK_BACK = 300  # Calls before a batch, in which refusals are looked for.
_CONFIRM_AFTER = timedelta(days=30)


class _Counts(Struct):
    """What is kept in `local/`. It outlasts the activity, so that a job done once a month recurs."""

    uses: list[tuple[Tool, list[Use]]] = []
    starts: dict[str, str] = {}  # The folder in which each session began.
    left_in: dict[str, tuple[str, str]] = {}  # The folder that a session last changed to, and the program.


def learn(brain: OpenBrain, events: list[Event]) -> None:
    """Learn from a batch of events. Reading one again changes nothing."""
    if not (calls := [event for event in events if event.kind == "command"]):
        return
    earlier = brain.activity.select(until=calls[0].ts, kinds=["command"], last=_LOOK_BACK)
    unfit = ways_round([*(each for each in earlier if not each.ok), *calls])
    calls = [call for call in calls if call.id not in unfit]
    counts = brain.local.read(_NOTE, _Counts)
    uses, touched = dict(counts.uses), set()
    for tool, use in _uses(calls, counts, Checkouts(project_of(brain.root), counts.starts)):
        uses.setdefault(tool, []).append(use)
        touched.add(tool)
    mistakes = _corrected_calls(brain) if touched else set()
    for tool in touched:
        uses[tool] = _distinct(
            [replace(use, verdict="broken") if use.event in mistakes else use for use in uses[tool]]
        )
    if touched:
        with brain.transaction() as tx:
            _write(brain, tx, uses, touched)
            _retire_outdated(brain, tx, uses, touched)
    # One-off commands are the first to go.
    kept = sorted(uses.items(), key=lambda pair: pair[1][-1].ts + _CONFIRM_AFTER * min(len(pair[1]), 6))
    starts, left_in = list(counts.starts.items()), list(counts.left_in.items())
    brain.local.write(
        _NOTE, _Counts(kept[-_MOST_TOOLS:], dict(starts[-_MOST_SESSIONS:]), dict(left_in[-_MOST_SESSIONS:]))
    )


def _uses(calls: list[Event], counts: _Counts, checkouts: Checkouts) -> Iterator[tuple[Tool, Use]]:
    for call in calls:
        checkouts.visit(call.session_or_day, call.cwd)
    for call in calls:
        session = call.session_or_day
        for tool, use in commands.uses(call, checkouts.root):
            here = (tool.folder, tool.name.partition(" ")[0])
            folder, program = counts.left_in.get(session, here)
            if call.cwd[1:2] == ":":  # On Windows a host may report the root while its shell is elsewhere.
                if tool.folder or any(step.program == "cd" for step in parse(call.command)):
                    counts.left_in[session] = here
                elif folder and program == here[1]:
                    continue
            yield tool, use


def _corrected_calls(brain: OpenBrain) -> set[str]:
    """The calls that an edit showed to be wrong, though they may have run tests and so seemed to work."""
    lessons = (each for each in brain.store.items(LESSONS) if each.kind == "corrected")
    return {event for lesson in lessons for event in lesson.evidence}


def _distinct(uses: list[Use]) -> list[Use]:
    """The latest uses, oldest first, with one for each thing that a session did."""
    ordered = sorted(uses, key=lambda use: use.ts)
    latest = {(use.session, use.verdict, use.command, use.pattern): use for use in ordered}
    return sorted(latest.values(), key=lambda use: use.ts)[-_MOST_USES:]


def _write(brain: OpenBrain, tx: Transaction, uses: dict[Tool, list[Use]], touched: set[Tool]) -> None:
    known = {recipe.id: recipe for recipe in brain.store.everything(RECIPES)}
    settings = brain.settings(RecipeSettings)
    for tool in sorted(touched, key=choice.recipe_id):
        for found in choice.recipes(tool, uses[tool], known, settings):
            if found.id not in known:
                reason = f"`{found.command}` worked in {count(found.sessions, 'session')}"
                tx.create(RECIPES, found, "learn", reason)
            elif not _is_a_persons(brain, known[found.id]):
                _update(tx, known[found.id], found)


def _retire_outdated(
    brain: OpenBrain, tx: Transaction, uses: dict[Tool, list[Use]], touched: set[Tool]
) -> None:
    """Retire the recipes that another has replaced, or that no longer run."""
    tools = {choice.recipe_id(tool, pattern=each): tool for tool in uses for each in (False, True)}
    active = {tools[each.id]: each for each in brain.store.items(RECIPES) if each.id in tools}
    for recipe in brain.store.items(RECIPES):
        if (tool := tools.get(recipe.id)) and recipe.last_used:
            successor = _successor(tool, recipe.last_used, [*touched & active.keys()], uses)
            if successor:
                new = active[successor]
                retire(brain, tx, recipe, f"`{new.command}` has taken its place", new.id, uses[tool][-1].ts)
            elif tool in touched and choice.is_broken(recipe.command, uses[tool], recipe.last_used):
                retire(brain, tx, recipe, "it no longer runs", None, uses[tool][-1].ts)


def _successor(old: Tool, last_used: datetime, tools: list[Tool], uses: dict[Tool, list[Use]]) -> Tool | None:
    """The other program that now does a tool's job, if there is one."""
    for new in sorted(tools, key=choice.recipe_id):
        programs = [tool.name.partition(" ")[0] for tool in (old, new)]
        same_task = old.task == new.task or (old.job != "other" and old.task == programs[0])
        is_rival = (old.folder, old.job) == (new.folder, new.job) and same_task and programs[0] != programs[1]
        if is_rival and choice.has_succeeded(uses[new], uses[old], last_used):
            return new
    return None


def retire(
    brain: OpenBrain,
    tx: Transaction,
    recipe: Recipe,
    reason: str,
    successor: str | None = None,
    last_tried: datetime | None = None,
) -> None:
    """Retire a recipe, unless a person chose it. Only a use after `last_tried` brings it back."""
    if not _is_a_persons(brain, recipe):
        last_used = max(filter(None, [recipe.last_used, last_tried]), default=None)
        values = {"state": "retired", "last_used": last_used, "replaced_by": successor}
        values = {name: value for name, value in values.items() if value}
        tx.change(RECIPES, recipe.id, "retire", reason, set=values, guard=["state", "pinned", "command"])


def _is_a_persons(brain: OpenBrain, recipe: Recipe) -> bool:
    """Whether a person has settled a recipe, by a command or in its file."""
    edits = brain.store.mutations(collection=RECIPES.name, target=recipe.id, type="edit")
    is_edited = any({"command", "folder"} & {*(edit.set or ()), *(edit.create or ())} for edit in edits)
    return recipe.pinned or recipe.state == "dismissed" or is_edited


def _update(tx: Transaction, old: Recipe, new: Recipe) -> None:
    """Log what is news. One more use of a known recipe is not."""
    if not new.last_used or (old.last_used and new.last_used <= old.last_used):
        return
    values = {
        name: getattr(new, name) for name in ("command", "seconds", "sessions", "last_used", "evidence")
    }
    sessions = count(new.sessions, "session")
    if old.state == "retired":
        type, reason = "revive", f"`{new.command}` worked again"
    elif new.command != old.command:
        type, reason = "replace", f"`{new.command}` is now usual, in place of `{old.command}`"
    elif new.seconds > 1.5 * old.seconds or 0 < new.seconds < old.seconds / 2:
        type, reason = "time", f"it usually takes {new.seconds} seconds"
    elif (
        new.sessions >= 2 * old.sessions
        or not old.last_used
        or new.last_used - old.last_used > _CONFIRM_AFTER
    ):
        type, reason = "confirm", f"it has worked in {sessions}"
    else:
        return
    if new.command == old.command:  # This machine may have seen less of it than another has.
        values |= {"sessions": max(old.sessions, new.sessions), "seconds": new.seconds or old.seconds}
    guard = ["state", "pinned", "command"]
    tx.change(
        RECIPES, old.id, type, reason, set=values | {"state": "active"}, unset=["replaced_by"], guard=guard
    )
