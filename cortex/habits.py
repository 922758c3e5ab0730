"""`brain habits`."""

from typing import get_args

import click

from brain import Brain
from brain._features.habits.model import Habit, Learned, decision_id, shown
from brain._senses.text import one_line
from cortex._command import Result
from cortex._group import group
from cortex._show import bar, bold, columns, dim, nothing


@group("habits")
def main() -> None:
    """Keep settings learned about you, each with a confidence."""


@main.command("list", example="brain habits list")
def list_(brain: Brain) -> Result:
    """List the habits that are briefed, and the hypotheses."""
    habits, briefed = brain.habits.list(), brain.habits.list(confident=True)
    confident = [each for each in habits if each in briefed]
    rows = dict(zip((each.id for each in habits), columns(map(_row, habits)), strict=True))
    hypotheses = [each for each in habits if each not in confident]
    lines = []
    for heading, members in {"Briefed": confident, "Hypotheses": hypotheses}.items():
        if members:
            lines += [bold(heading), *(f"  {rows[each.id]}" for each in members)]
    return Result(habits, lines or nothing("habits", "Set one: brain habits set communication.tone brief"))


@main.command(
    "set",
    example="brain habits set technical.editor vim\n"
    "brain habits set lifestyle.wakes 07:00 --learned-by inference",
    dry_run=True,
)
@click.argument("id")
@click.argument("value", nargs=-1, required=True)
@click.option(
    "--learned-by",
    type=click.Choice(get_args(Learned)),
    default="correction",
    help="How it was learned. The default, a correction, is for what the user said.",
)
@click.option("--confidence", type=float, help="From 0 to 1. By default it follows from how it was learned.")
def set_(
    brain: Brain, id: str, value: tuple[str, ...], learned_by: Learned, confidence: float | None
) -> Result:
    """Give a habit its value.

    ID is communication.NAME, lifestyle.NAME or technical.NAME.
    """
    return _habit_result(
        brain, brain.habits.set(id, " ".join(value), learned_by=learned_by, confidence=confidence)
    )


@main.command("get", example="brain habits get technical.editor")
@click.argument("id")
def get(brain: Brain, id: str) -> Result:
    """Show one habit."""
    return _habit_result(brain, brain.habits.get(id))


@main.command("confirm", example="brain habits confirm lifestyle.wakes", dry_run=True)
@click.argument("id")
def confirm(brain: Brain, id: str) -> Result:
    """Raise the confidence of a habit that held again."""
    return _habit_result(brain, brain.habits.confirm(id))


@main.command("contradict", example="brain habits contradict lifestyle.wakes", dry_run=True)
@click.argument("id")
def contradict(brain: Brain, id: str) -> Result:
    """Lower the confidence of a habit that did not hold."""
    return _habit_result(brain, brain.habits.contradict(id))


def _row(habit: Habit) -> tuple[str, ...]:
    confidence = f"{bar(habit.confidence)}  {habit.confidence:.2f}"
    return one_line(habit.id), shown(habit.value), confidence, dim(habit.learned_by)


def _habit_result(brain: Brain, habit: Habit) -> Result:
    status = "briefed" if habit in brain.habits.list(confident=True) else "a hypothesis"
    if habit.rejected == shown(habit.value):
        status = "rejected"
    elif any(entry.id == decision_id(habit) for entry in brain.inbox.list()):
        status += " as an observation until you approve it in `brain inbox`"
    basis = f"confidence {habit.confidence:.2f}, by {habit.learned_by}, {status}"
    return Result(habit, f"{one_line(habit.id)}: {shown(habit.value)} ({basis})")


if __name__ == "__main__":
    main()
