"""The list of plugins, which is also the order of a tick, and opening a brain with them."""

import os
from functools import cache
from importlib import import_module
from pathlib import Path

from brain._core.brain import Clock, OpenBrain
from brain._core.plugin import Plugin
from brain._senses import clock as system_clock
from brain._senses import files, find, projects
from brain._senses.errors import BrainError

# A feature may import those before it. Within each stage of a tick, steps run in this order.
PLUGINS = (
    "_features.pathways.plugin",
    "_features.lessons.plugin",
    "_features.recipes.plugin",
    "_features.repairs.plugin",
    "_features.loops.plugin",
    "_features.memory.plugin",
    "_features.guidelines.plugin",
    "_features.costs.plugin",
    "_features.habits.plugin",
    "_features.insights.plugin",
    "_features.reflections.plugin",
    "_features.skills.plugin",
    "_features.reflexes.plugin",
    "_app.intake.plugin",
    "_work.plugin",
    "_app.identity",
    "_app.briefing",
    "_app.hook.plugin",
    "_app.judge",
    "_app.redaction.plugin",
)


def open_brain(path: str | os.PathLike[str] | None = None, clock: Clock | None = None) -> OpenBrain:
    """Open the brain at `path`, or the one that the working directory belongs to."""
    root = find.find_brain(os.getcwd()) if path is None else find.brain_at(os.fspath(path))
    if root is None:
        raise _missing(path or os.environ.get("BRAIN_ROOT"))
    files.refuse_links(root)
    return OpenBrain(Path(root), clock or system_clock.now, plugins)


def _missing(named: str | os.PathLike[str] | None) -> BrainError:
    if not named and projects.is_set_up():
        return BrainError(
            "There is no brain here. A project gets one at its first session, or from `brain init`.\n"
            "`brain projects` lists those that have one."
        )
    if not named:
        return BrainError(
            "There is no brain here or above. Run `brain setup` or `brain init`, or name one with --brain."
        )
    flag = "--global" if str(named) == find.personal_brain() else named
    return BrainError(f"There is no brain at {named}. Create one with `brain init {flag}`.")


@cache
def plugins() -> tuple[Plugin, ...]:
    """Load every plugin. This waits for first use, since most commands need none of them."""
    return tuple(import_module(f"brain.{name}").PLUGIN for name in PLUGINS)
