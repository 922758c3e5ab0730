"""`brain guidelines`."""

import os
from typing import Literal

import click

from brain import Brain
from brain._features.guidelines.model import LONGEST_TEXT, Guideline
from brain._features.memory.model import cited
from brain._senses.find import find_brain
from brain._senses.text import one_line
from cortex._command import Result, shared
from cortex._group import group
from cortex._options import confirm, finished_option, yes_option
from cortex._show import bold, change_lines, columns, dim, nothing


@group("guidelines")
def main() -> None:
    """Keep the instructions that every briefing begins with.

    Proposed guidelines wait in `brain inbox`, and reach no agent until you approve them.
    """


@main.command("list", example="brain guidelines list --global")
@finished_option("rejected, retired and withdrawn")
def list_(brain: Brain, finished: bool) -> Result:
    """List the active and the proposed guidelines."""
    guidelines = brain.guidelines.list(finished=finished)
    rows = columns((dim(one_line(each.id)), each.state, _text(each)) for each in guidelines)
    empty = nothing("guidelines", "Add one: brain guidelines add TEXT", finished=finished)
    return Result(guidelines, rows or empty)


@main.command("show", example="brain guidelines show 3f9a")
@click.argument("id")
def show(brain: Brain, id: str) -> Result:
    """Show one guideline with the statements behind it."""
    guideline = brain.guidelines.get(id)
    amends = f", amends {guideline.amends}" if guideline.amends else ""
    facts = one_line(f"{guideline.id}: {guideline.state}, worded by {guideline.worded_by}{amends}")
    cites = [f"  {one_line(cited(each), LONGEST_TEXT)}" for each in brain.guidelines.evidence(id)]
    return Result(guideline, [bold(_text(guideline)), dim(facts), *cites])


@main.command(
    "add",
    example='brain guidelines add "Ask before pushing" --global\nbrain guidelines add --from 1c0e',
    dry_run=True,
)
@click.argument("text", nargs=-1)
@click.option("--from", "statements", metavar="ID", multiple=True, help="A statement that it rests on.")
def add(brain: Brain, text: tuple[str, ...], statements: tuple[str, ...]) -> Result:
    """Make a guideline, active at once, from a text or from statements.

    With --global it goes to every project.
    """
    words = " ".join(text)
    if statements and shared("personal") and find_brain(os.getcwd()) not in (None, str(brain.path)):
        # The statements are this project's, and stay there. Only the wording crosses.
        project = Brain.open()
        with project.dry_run():
            words, statements = project.guidelines.add(words, statements=statements).text, ()
    return _done("Added", brain.guidelines.add(words, statements=statements))


@main.command("edit", example='brain guidelines edit 3f9a "Ask before pushing to main"', dry_run=True)
@click.argument("id")
@click.argument("text", nargs=-1, required=True)
def edit(brain: Brain, id: str, text: tuple[str, ...]) -> Result:
    """Reword an active guideline."""
    return _done("Reworded", brain.guidelines.edit(id, " ".join(text)))


@main.command("retire", example="brain guidelines retire 3f9a", dry_run=True)
@click.argument("id")
def retire(brain: Brain, id: str) -> Result:
    """Stop briefing a guideline."""
    return _done("Retired", brain.guidelines.retire(id))


@main.command("draft", example="brain guidelines draft --dry-run", dry_run=True)
def draft(brain: Brain) -> Result:
    """Propose guidelines from new statements, as tick does.

    A dry run uses no model, so it shows what the rules would propose from the statements' words.
    """
    changes = brain.guidelines.draft()
    return Result(changes, change_lines(changes) or "Nothing new to propose.")


@main.command("settle", example="brain guidelines settle 9d41 both --yes", dry_run=True)
@click.argument("id")
@click.argument("keep", type=click.Choice(["earlier", "later", "both"]))
@yes_option
def settle(brain: Brain, id: str, keep: Literal["earlier", "later", "both"], yes: bool) -> Result:
    """Say which side of a contradiction holds. The other is retired."""
    entry = brain.inbox.get(id)
    confirm(f"{entry.title}\nKeep {keep}?", yes)
    return Result(brain.guidelines.settle(entry.id, keep), f"Settled {entry.id}: kept {keep}.")


def _text(guideline: Guideline) -> str:
    return one_line(guideline.text, LONGEST_TEXT)


def _done(verb: str, guideline: Guideline) -> Result:
    return Result(guideline, f"{verb} {guideline.id}: {_text(guideline)}")


if __name__ == "__main__":
    main()
