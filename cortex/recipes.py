"""`brain recipes`."""

from typing import Any

import click

from brain import Brain
from brain._senses.text import count
from cortex._command import Result
from cortex._group import group
from cortex._options import finished_option
from cortex._show import bold, columns, dim, moment, nothing


@group("recipes")
def main() -> None:
    """See and correct how this project's recurring jobs are run."""


@main.command("list", example="brain recipes")
@finished_option("retired and dismissed")
def list_(brain: Brain, finished: bool) -> Result:
    """List the recipes by job, the most used first."""
    recipes = brain.recipes.list(finished=finished)
    rows = [(dim(each.id), each.text + (f" ({each.state})" if finished else "")) for each in recipes]
    hint = "They come from commands that work in several sessions: try `brain import`, and then `brain tick`."
    return Result(recipes, columns(rows) or nothing("recipes", hint, finished=finished))


@main.command("show", example="brain recipes show pytest")
@click.argument("id")
def show(brain: Brain, id: str) -> Result:
    """Show a recipe and its record."""
    recipe = brain.recipes.get(id)
    facts = {
        "State": recipe.state + (", and pinned" if recipe.pinned else ""),
        "Replaced by": recipe.replaced_by,
        "Folder": recipe.folder or "the project's root",
        "Learned from": recipe.sessions and f"at least {count(recipe.sessions, 'session')}",
        "Last confirmed": recipe.last_used and moment(recipe.last_used),
    }
    rows = [(dim(label), fact) for label, fact in facts.items() if fact]
    return Result(recipe, [bold(recipe.id), f"{recipe.text}\n", *columns(rows)])


@main.command("edit", example='brain recipes edit pytest --command "uv run pytest -n 4"', dry_run=True)
@click.argument("id")
@click.option("--command", metavar="COMMAND", help="What to run.")
@click.option("--folder", metavar="PATH", help="Where to run it, from the project's root.")
@click.option("--job", metavar="NAME", help="What it is for, such as test, lint or build.")
@click.option("--seconds", type=int, help="How long it usually takes.")
def edit(brain: Brain, id: str, **parts: Any) -> Result:
    """Change a recipe. No rule changes or retires it after that."""
    recipe = brain.recipes.edit(id, **parts)
    return Result(recipe, f"Edited {recipe.id}: {recipe.text}")


@main.command("dismiss", example='brain recipes dismiss npm-test "We use pnpm"', dry_run=True)
@click.argument("id")
@click.argument("reason", nargs=-1)
def dismiss(brain: Brain, id: str, reason: tuple[str, ...]) -> Result:
    """Drop a recipe for good."""
    recipe = brain.recipes.dismiss(id, " ".join(reason))
    return Result(recipe, f"Dismissed {recipe.id}: {recipe.text}")


if __name__ == "__main__":
    main()
