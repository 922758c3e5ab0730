"""`brain log`."""

from collections.abc import Iterator
from datetime import datetime

import click

from brain import Brain
from brain._app.history.stories import Summary
from brain._senses.text import one_line
from cortex._command import Result, command
from cortex._options import When
from cortex._show import bold, change_lines, columns, dim, moment

LATEST = 50


@command("log", example="brain log habit:read-first\nbrain log --since 7d --summary")
@click.argument("id", required=False)
@click.option("--since", type=When(), help="From a date, a time, or a span ago such as 7d.")
@click.option("--type", help="Only this type, such as outcome, weaken or edit.")
@click.option(
    "--all", "everything", is_flag=True, help=f"Without a filter, list more than the last {LATEST}."
)
@click.option("--summary", is_flag=True, help="Say what was learned and forgotten.")
def main(
    brain: Brain, id: str | None, since: datetime | None, type: str | None, everything: bool, summary: bool
) -> Result:
    """Read the mutation log, oldest first.

    ID names an item, or a mutation to show with its batch.
    """
    if summary:
        summed = brain.history.summary(id, since=since, type=type)
        return Result(summed, list(_summary(summed)) or "Nothing changed.")
    mutations = brain.history.log(id, since=since, type=type)
    shown = mutations if everything or id or since or type else mutations[-LATEST:]
    earlier = len(mutations) - len(shown)
    lines = [dim(f"{earlier:,} earlier mutations: see --all")] if earlier else []
    lines += columns(
        (dim(m.id[:8]), moment(m.timestamp), m.actor, bold(m.type), m.target, one_line(m.reason))
        for m in shown
    )
    return Result(mutations, lines or "No mutations.")


def _summary(summary: Summary) -> Iterator[str]:
    latest = {(change.target, change.type): change for change in summary.changed}
    groups = {
        "Learned": summary.learned,
        "Changed": list(latest.values()),
        "Forgotten or closed": summary.forgotten,
    }
    for title, changes in groups.items():
        if changes:
            yield bold(title)
            yield from (f"  {line}" for line in change_lines(changes))
    if summary.routine:
        yield bold("Routine ") + ", ".join(f"{type} ×{number}" for type, number in summary.routine.items())


if __name__ == "__main__":
    main()
