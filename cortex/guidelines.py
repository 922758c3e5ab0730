"""`brain guidelines`."""

import os
from collections.abc import Callable
from typing import Any, Literal

import click

from brain import Brain
from brain._features.guidelines.model import LONGEST_TEXT, Guideline
from brain._features.memory.model import cited
from brain._senses.find import find_brain
from brain._senses.text import count, one_line
from cortex._command import Result, shared
from cortex._group import group
from cortex._options import confirm, finished_option, yes_option
from cortex._show import bold, change_lines, columns, dim, nothing


def _check_options(function: Callable[..., Result]) -> Callable[..., Result]:
    commands = {
        "--needs": "With --before or --at-finish: it must have passed since the last edit.",
        "--before": "Refuse this command until --needs has passed, or else once in a session.",
        "--never": "Always refuse this command.",
    }
    finish = "Send the agent back once in a turn in which files were edited."
    function = click.option("--at-finish", is_flag=True, help=finish)(function)
    for name, text in commands.items():
        function = click.option(name, metavar="COMMAND", multiple=True, help=text)(function)
    return function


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
    rows = columns((dim(one_line(each.id)), each.state, _text(each) + _check(each)) for each in guidelines)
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
    return Result(guideline, [bold(_text(guideline)), dim(facts), *_record(brain, guideline), *cites])


@main.command(
    "add",
    example='brain guidelines add "Ask before pushing" --global\nbrain guidelines add --from 1c0e\n'
    'brain guidelines add "Lint before pushing" --before "git push" --needs "pnpm lint"',
    dry_run=True,
)
@click.argument("text", nargs=-1)
@click.option("--from", "statements", metavar="ID", multiple=True, help="A statement that it rests on.")
@_check_options
def add(brain: Brain, text: tuple[str, ...], statements: tuple[str, ...], **check: Any) -> Result:
    """Make a guideline, active at once, from a text or from statements.

    With --global it goes to every project. The other options give it a check, which the hook enforces.
    """
    words = " ".join(text)
    if statements and shared("personal") and find_brain(os.getcwd()) not in (None, str(brain.path)):
        # The statements are this project's, and stay there. Only the wording crosses.
        project = Brain.open()
        with project.dry_run():
            words, statements = project.guidelines.add(words, statements=statements).text, ()
    added = brain.guidelines.add(words, statements=statements, **check)
    return _done("Added", added, *_suggestion(brain, added))


@main.command("check", example='brain guidelines check 3f9a --never "npm install"', dry_run=True)
@click.argument("id")
@_check_options
def check(brain: Brain, id: str, **check: Any) -> Result:
    """Give a guideline a check, in place of any other.

    With no options, it is the check that `brain guidelines show` suggests.
    """
    return _done("Checking", brain.guidelines.check(id, **check))


@main.command("uncheck", example="brain guidelines uncheck 3f9a", dry_run=True)
@click.argument("id")
def uncheck(brain: Brain, id: str) -> Result:
    """Remove a guideline's check, and keep the guideline."""
    return _done("Removed the check of", brain.guidelines.uncheck(id))


@main.command("waive", example="brain guidelines waive 3f9a", dry_run=True)
@click.argument("id")
def waive(brain: Brain, id: str) -> Result:
    """Let one call through that a check would refuse."""
    return _done("Waived", brain.guidelines.waive(id), "The next refusal within a day is left out.")


@main.command("pause", example="brain guidelines pause 3f9a", dry_run=True)
@click.argument("id")
def pause(brain: Brain, id: str) -> Result:
    """Keep a check from acting until it is resumed."""
    return _done("Paused", brain.guidelines.pause(id))


@main.command("resume", example="brain guidelines resume 3f9a", dry_run=True)
@click.argument("id")
def resume(brain: Brain, id: str) -> Result:
    """Let a paused check act again."""
    return _done("Resumed", brain.guidelines.resume(id))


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


def _check(guideline: Guideline) -> str:
    if not (check := guideline.check):
        return ""
    return f" ({'paused' if check.paused else 'check'}: {one_line(str(check), LONGEST_TEXT)})"


def _record(brain: Brain, guideline: Guideline) -> list[str]:
    receipt = brain.guidelines.receipt(guideline.id)
    said = f"Said {count(receipt.said_before, 'time')} before approval, and {receipt.said_since} since."
    fired = f"Refused {count(receipt.fired, 'time')}{_check(guideline)}."
    lines = [said] if guideline.state == "active" else []
    if (cost := brain.guidelines.cost(guideline.id)).calls:
        lines.append(f"Having to repeat it cost {cost}.")
    return lines + ([fired] if guideline.check or receipt.fired else []) + _suggestion(brain, guideline)


def _suggestion(brain: Brain, guideline: Guideline) -> list[str]:
    if guideline.check or not (found := brain.guidelines.suggest(guideline.id)).check:
        return []
    take = f"brain guidelines check {guideline.id}{' --global' if shared('personal') else ''}"
    line = one_line(f"A check would fit: {found.check}. It {found.backtest}.", LONGEST_TEXT)
    return [line, f"To enforce it: {take}"] if guideline.state == "active" else [line]


def _done(verb: str, guideline: Guideline, *more: str) -> Result:
    return Result(guideline, [f"{verb} {guideline.id}: {_text(guideline)}{_check(guideline)}", *more])


if __name__ == "__main__":
    main()
