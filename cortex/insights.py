"""`brain insights`."""

import click

from brain import Brain
from brain._senses.text import one_line
from cortex._command import Result
from cortex._group import group
from cortex._options import finished_option
from cortex._show import bold, columns, dim, moment, nothing


@group("insights")
def main() -> None:
    """Find patterns, anomalies, correlations and bottlenecks."""


@main.command("list", example="brain insights", dry_run=True)
@finished_option("faded and settled")
def list_(brain: Brain, finished: bool) -> Result:
    """Search the activity, and list what stands out most."""
    insights = brain.insights.list(finished=True) if finished else brain.insights.search()
    rows = (
        (each.id, bold(each.state if finished else each.kind), one_line(each.text, 400)) for each in insights
    )
    empty = nothing("insights", "Nothing stands out in the activity.", finished=finished)
    return Result(insights, columns(rows) or empty)


@main.command("show", example="brain insights show 9c1e")
@click.argument("id")
def show(brain: Brain, id: str) -> Result:
    """Show an insight with its example events."""
    insight = brain.insights.get(id)
    facts: list[str] = [insight.kind, insight.state]
    if insight.confident:
        facts.append("confident")
    if insight.task:
        facts.append(f"task {insight.task}")
    examples = ((dim(moment(each.ts)), each.event, one_line(each.quote)) for each in insight.examples)
    return Result(insight, [bold(one_line(insight.text, 400)), ", ".join(facts), "", *columns(examples)])


@main.command("dismiss", example="brain insights dismiss 9c1e", dry_run=True)
@click.argument("id")
@click.argument("reason", nargs=-1)
def dismiss(brain: Brain, id: str, reason: tuple[str, ...]) -> Result:
    """Never report an insight again."""
    insight = brain.insights.dismiss(id, " ".join(reason))
    return Result(insight, f"Dismissed {insight.id}: {one_line(insight.text)}")


if __name__ == "__main__":
    main()
