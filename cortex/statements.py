"""`brain statements`."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

import click

from brain import Brain
from brain._features.memory.model import ASPECTS, Statement
from brain._senses.text import one_line
from cortex._command import NO, Result
from cortex._group import group
from cortex._options import When, finished_option
from cortex._show import bold, columns, dim, facts, moment, nothing

_ASPECT = click.Choice(ASPECTS, case_sensitive=False)
_ids = click.argument("ids", nargs=-1, required=True)


@group("statements")
def main() -> None:
    """Keep facts and preferences, with the time they held."""


@main.command(
    "add",
    example='brain statements add "Always use pnpm" --aspect preference\n'
    'brain statements add -s billing -p "api style" -o GraphQL --valid-at 2026-02-10',
    dry_run=True,
)
@click.argument("text", nargs=-1)
@click.option("--aspect", type=_ASPECT, default="knowledge", help="What kind of statement it is.")
@click.option("--subject", "-s", default="", help="The entity that it is about.")
@click.option("--predicate", "-p", default="", help='The relation, such as "runs on".')
@click.option("--object", "-o", default="", help="The value, or the other entity.")
@click.option(
    "--single-valued", is_flag=True, help="This predicate has one object at a time for this subject."
)
@click.option("--valid-at", type=When(), help="When it became true, if its text does not say.")
@click.option("--replaces", multiple=True, metavar="ID", help="A statement that this one corrects.")
@click.option("--episode", default="", metavar="ID", help="The episode that it came from.")
@click.option("--by", "asserted_by", default="user", help="Who asserts it. Only the user's are confirmed.")
def add(brain: Brain, text: tuple[str, ...], **fields: Any) -> Result:
    """Record a statement.

    A new value of a single-valued predicate ends the old one.
    """
    before = {each.id: each for each in _everything(brain)}
    added = brain.statements.add(" ".join(text), **fields)
    if added.state == "rejected":
        return Result(
            added, f"That was rejected, and stays so. `brain statements restore {added.id}` lifts it.", NO
        )
    changed = [each for each in _everything(brain) if each != before.get(each.id)]
    heading = "Already known:" if added.id in before else "Recorded:"
    lines = [heading, *_table(dict.fromkeys([added, *changed]))]
    if added.aspect in ("directive", "preference"):
        lines.append(f"Only `recall` finds it. To have it briefed: brain guidelines add --from {added.id}")
    return Result(added, lines)


@main.command("list", example="brain statements list --entity billing")
@click.option("--aspect", type=_ASPECT, help="Only this aspect.")
@click.option("--entity", default="", metavar="NAME", help="Only those with this subject or object.")
@click.option("--as-of", type=When(end_of_day=True), help="What was true then (UTC).")
@finished_option("superseded, retired and rejected")
def list_(brain: Brain, aspect: str | None, finished: bool, **filters: Any) -> Result:
    """List what holds."""
    found = brain.statements.list(aspect=aspect or "", finished=finished, **filters)
    empty = nothing("statements", "Add one: brain statements add TEXT", finished=finished)
    return Result(found, _table(found) or empty)


@main.command("show", example="brain statements show fe9c")
@click.argument("id")
def show(brain: Brain, id: str) -> Result:
    """Show a statement with its times and its source."""
    statement = brain.statements.get(id)
    return Result(statement, [bold(_wording(statement, 2_000)), *facts(_details(statement))])


@main.command("entities", example="brain statements entities")
def entities(brain: Brain) -> Result:
    """List the people, places and other things that are named."""
    found = brain.statements.entities()
    rows = columns((one_line(each.name, 80), dim(each.type or "")) for each in found)
    return Result(found, rows or "No statement has a subject yet.")


@main.command("retire", example="brain statements retire fe9c ba0d --at 2026-03-01", dry_run=True)
@_ids
@click.option("--at", type=When(), help="When they stopped being true, if not now.")
def retire(brain: Brain, ids: tuple[str, ...], at: datetime | None) -> Result:
    """End statements that were true and no longer are."""
    return _listed(brain.statements.retire(*ids, at=at))


@main.command("reject", example="brain statements reject fe9c", dry_run=True)
@_ids
def reject(brain: Brain, ids: tuple[str, ...]) -> Result:
    """Mark statements as wrong, even if they are asserted again."""
    return _listed(brain.statements.reject(*ids))


@main.command("restore", example="brain statements restore fe9c", dry_run=True)
@_ids
def restore(brain: Brain, ids: tuple[str, ...]) -> Result:
    """Lift a rejection or a retirement."""
    return _listed(brain.statements.restore(*ids))


@main.command("confirm", example="brain statements confirm fe9c", dry_run=True)
@_ids
def confirm(brain: Brain, ids: tuple[str, ...]) -> Result:
    """Say that what an agent or a judge asserted is right."""
    return _listed(brain.statements.confirm(*ids))


@main.command("alias", example="brain statements alias k8s Kubernetes", dry_run=True)
@click.argument("name")
@click.argument("same_as")
def alias(brain: Brain, name: str, same_as: str) -> Result:
    """Make two names one entity."""
    named = brain.statements.alias(name, same_as)
    return Result(named, f"{named.name} now stands for {named.same_as}.")


@main.command("split", example="brain statements split billing", dry_run=True)
@click.argument("name")
def split(brain: Brain, name: str) -> Result:
    """Make a name an entity of its own, and no alias or short form."""
    named = brain.statements.split(name)
    return Result(named, f"{named.name} now stands alone.")


def _everything(brain: Brain) -> list[Statement]:
    return brain.statements.list() + brain.statements.list(finished=True)


def _listed(statements: list[Statement]) -> Result:
    return Result(statements, _table(statements))


def _table(statements: Iterable[Statement]) -> list[str]:
    return columns((s.id, dim(s.aspect), _state(s), dim(_held(s)), _wording(s, 120)) for s in statements)


def _wording(statement: Statement, limit: int) -> str:
    return one_line(statement.text, limit) or "(forgotten)"


def _state(statement: Statement) -> str:
    return "unconfirmed" if statement.state == "current" and not statement.confirmed else statement.state


def _held(statement: Statement) -> str:
    if statement.state == "rejected":
        return ""
    start = statement.valid_at.date()
    return f"{start} to {statement.invalid_at.date()}" if statement.invalid_at else f"from {start}"


def _details(statement: Statement) -> dict[str, str]:
    return {
        "id": statement.id,
        "aspect": statement.aspect,
        "subject": statement.subject,
        "predicate": statement.predicate,
        "object": statement.object,
        "state": statement.state + (f" by {statement.invalidated_by}" if statement.invalidated_by else ""),
        "held": _held(statement),
        "recorded": moment(statement.recorded_at),
        "asserted by": f"{statement.asserted_by}, {'confirmed' if statement.confirmed else 'unconfirmed'}",
        "episode": statement.episode,
        "said again": ", ".join(str(each.at.date()) for each in statement.repeats),
    }


if __name__ == "__main__":
    main()
