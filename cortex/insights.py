"""`brain insights`."""

import click

from brain import Brain
from brain._senses.text import one_line
from cortex._command import Result, group
from cortex._show import bold, columns, dim


@group("insights")
def main() -> None:
    """Find patterns, anomalies, correlations and bottlenecks in the activity."""


@main.command("list", example="brain insights", dry_run=True)
@click.option("--finished", is_flag=True, help="List the faded and settled ones instead.")
def list_(brain: Brain, finished: bool) -> Result:
    """Search the activity and list what stands out, the most pressing first."""
    insights = brain.insights.list(finished=True) if finished else brain.insights.search()
    rows = (
        (each.id, bold(each.state if finished else each.kind), one_line(each.text, 400)) for each in insights
    )
    return Result(insights, columns(rows) or ("None has finished." if finished else "Nothing stands out."))


# `brain insights` is `brain insights list`, so it takes this flag too.
main.params += [option for option in list_.params if option.name == "dry_run"]


@main.command("show", example="brain insights show 9c1e")
@click.argument("id")
def show(brain: Brain, id: str) -> Result:
    """Show an insight with its example events."""
    insight = brain.insights.get(id)
    facts = [
        insight.kind,
        insight.state,
        *["confident"] * insight.confident,
        *[f"task {insight.task}"] * bool(insight.task),
    ]
    examples = (
        (dim(f"{each.ts:%Y-%m-%d %H:%M}"), each.event, one_line(each.quote)) for each in insight.examples
    )
    return Result(insight, [bold(one_line(insight.text, 400)), ", ".join(facts), "", *columns(examples)])


@main.command("dismiss", example="brain insights dismiss 9c1e")
@click.argument("id")
def dismiss(brain: Brain, id: str) -> Result:
    """Never report an insight again."""
    insight = brain.insights.dismiss(id)
    return Result(insight, f"Dismissed {insight.id}: {one_line(insight.text)}")


if __name__ == "__main__":
    main()
