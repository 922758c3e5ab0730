"""`brain reflex`."""

from collections.abc import Iterator

import click

from brain import Brain
from brain._features.reflexes.scripts import Reflex
from cortex._command import FAILED, Result
from cortex._group import group
from cortex._output import echo
from cortex._show import bold, change_lines, columns, dim, nothing


@group("reflex")
def main() -> None:
    """List, run and tune the scripts in reflexes/."""


@main.command("list", example="brain reflex list")
def list_(brain: Brain) -> Result:
    """List the reflexes with their thresholds."""
    reflexes = brain.reflexes.list()
    lines = [line for reflex in reflexes for line in _lines(reflex)]
    return Result(reflexes, lines or nothing("reflexes", "Add the two that come with it: brain init"))


@main.command(
    "run",
    example="brain reflex run timing check 0.8",
    context_settings={"allow_interspersed_args": False},  # What follows the name is the script's.
)
@click.argument("name")
@click.argument("arguments", nargs=-1)
def run(brain: Brain, name: str, arguments: tuple[str, ...]) -> Result:
    """Run one reflex, and exit as it does."""
    reaction = brain.reflexes.run(name, *arguments)
    echo(reaction.errors, err=True, nl=False)
    return Result(reaction, reaction.output, reaction.status if reaction.status >= 0 else FAILED)


@main.command("tune", example='brain reflex tune timing "too noisy"', dry_run=True)
@click.argument("name")
@click.argument("feedback", nargs=-1, required=True)
def tune(brain: Brain, name: str, feedback: tuple[str, ...]) -> Result:
    """Move a reflex one step, after "too noisy" or "missed"."""
    changes = brain.reflexes.tune(name, " ".join(feedback))
    return Result(changes, change_lines(changes) or "Recorded, but no threshold can move that way.")


@main.command(
    "set",
    example="brain reflex set timing QUIET_FROM 22",
    free_text=True,
    dry_run=True,
)
@click.argument("name")
@click.argument("threshold")
@click.argument("value", type=float)
def set_(brain: Brain, name: str, threshold: str, value: float) -> Result:
    """Set one threshold, within its bounds."""
    changes = brain.reflexes.set(name, threshold, value)
    return Result(changes, change_lines(changes) or "It has that value already.")


def _lines(reflex: Reflex) -> Iterator[str]:
    yield f"{bold(reflex.name)}  {reflex.summary}"
    yield from columns(
        (f"  {each.name}", f"{each.value:g}", dim(f"{each.low:g} to {each.high:g}"), each.about)
        for each in reflex.thresholds
    )


if __name__ == "__main__":
    main()
