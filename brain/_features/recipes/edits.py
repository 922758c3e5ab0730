"""A person's changes to recipes."""

from brain._core.brain import OpenBrain
from brain._features.recipes.model import RECIPES, Recipe
from brain._senses.errors import InputError
from brain._senses.shell.parser import is_absolute
from brain._store.approval import require_user


def edit(
    brain: OpenBrain,
    id: str,
    *,
    command: str | None,
    folder: str | None,
    job: str | None,
    seconds: int | None,
) -> Recipe:
    """Replace what is given, and pin the recipe. A finished one becomes active again."""
    require_user(brain.store.actor, "edit a recipe")
    given = {"command": command, "folder": folder, "job": job, "seconds": seconds}
    values = {name: value for name, value in given.items() if value is not None}
    if not values:
        raise InputError("Give something to change: the command, folder, job or seconds.")
    if any(text is not None and (not text.strip() or "\n" in text.strip()) for text in (command, job)):
        raise InputError("A recipe's command and job are one line each, and cannot be empty.")
    if seconds and seconds < 0:
        raise InputError("The seconds cannot be negative.")
    if folder is not None:
        if is_absolute(folder):
            raise InputError(f"Give the folder from the project's root, not as {folder}.")
        values["folder"] = "/".join(
            part for part in folder.replace("\\", "/").split("/") if part not in ("", ".")
        )
    with brain.transaction() as tx:
        recipe, reason = brain.store.find(RECIPES, id), f"changed its {' and '.join(values)}"
        values |= {"pinned": True, "state": "active"}
        return tx.change(RECIPES, recipe.id, "edit", reason, set=values, unset=["replaced_by"])


def dismiss(brain: OpenBrain, id: str, reason: str) -> Recipe:
    """Drop a recipe for good."""
    with brain.transaction() as tx:
        recipe = brain.store.find(RECIPES, id)
        if any(brain.store.get(RECIPES, word) for word in reason.split()[:1]):
            raise InputError(f"{reason.split()[0]} is a recipe, not a reason. Dismiss one at a time.")
        return tx.change(
            RECIPES, recipe.id, "dismiss", reason or "dismissed by hand", set={"state": "dismissed"}
        )
