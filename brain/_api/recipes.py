"""`brain.recipes`."""

from __future__ import annotations

import builtins
from datetime import datetime

from msgspec import Struct, convert

from brain._api.namespace import Namespace
from brain._features.recipes import edits, model
from brain._features.recipes.model import RECIPES
from brain._features.recipes.plugin import ordered


class Recipe(Struct, frozen=True, kw_only=True):
    """How one recurring job is run in this project."""

    id: str
    text: str  # Its line in the briefing.
    state: str
    job: str
    command: str
    folder: str  # From the project's root, which is "".
    seconds: int  # How long it usually takes, or 0 if that is short or unknown.
    pinned: bool
    sessions: int  # It worked in at least this many.
    last_used: datetime | None  # As last logged.
    evidence: list[str]  # The ids of some calls in which it worked.
    replaced_by: str | None


class Recipes(Namespace):
    def get(self, id: str) -> Recipe:
        """One recipe, finished or not."""
        return _shown(self._brain.store.find(RECIPES, id))

    def edit(
        self,
        id: str,
        *,
        command: str | None = None,
        folder: str | None = None,
        job: str | None = None,
        seconds: int | None = None,
    ) -> Recipe:
        """Replace what is given. No rule changes or retires the recipe after that."""
        return _shown(edits.edit(self._brain, id, command=command, folder=folder, job=job, seconds=seconds))

    def dismiss(self, id: str, reason: str = "") -> Recipe:
        """Drop a recipe for good, however often its command is run."""
        return _shown(edits.dismiss(self._brain, id, reason))

    def list(self, *, finished: bool = False) -> builtins.list[Recipe]:
        """The active recipes by job, or the retired and dismissed ones."""
        return [_shown(recipe) for recipe in ordered(self._brain.store.items(RECIPES, finished=finished))]


def _shown(recipe: model.Recipe) -> Recipe:
    fields = {name: getattr(recipe, name) for name in Recipe.__struct_fields__}
    return convert(fields, Recipe)
