"""What `install` and `uninstall` share: showing the changes, and asking first where somebody can answer."""

from collections.abc import Callable, Iterator
from textwrap import indent

import click

from brain import Brain
from brain._app.install import TARGETS
from brain._app.install.plan import Installation
from cortex._command import Result, shared
from cortex._options import would_ask
from cortex._output import ask, echo
from cortex._show import bold, columns, dim

host_argument = click.argument("host", type=click.Choice(TARGETS, case_sensitive=False))
user_option = click.option("--user", is_flag=True, help="Use your own settings, which serve every project.")


def carry_out(brain: Brain, change: Callable[[], Installation], yes: bool, closing: str) -> Result:
    """Make an installation's changes and describe them. On a terminal, show them and ask first."""
    asking = would_ask(yes) and not shared("json")
    if asking:
        with brain.dry_run():
            planned = change()
        if planned.changes:
            echo("\n".join(changes(planned)), err=True)
            ask("Go ahead?", default=True)
    done = change()
    if done.crontab:  # Alone on stdout, so that it can be piped.
        echo(done.steps[0], err=True)
        return Result(done, done.crontab)
    lines = [] if asking else [*changes(done)]
    if not shared("dry_run") or not done.changes:
        lines.append(closing if done.changes else "Nothing to change.")
    return Result(done, [*lines, *(f"{bold('Your step:')} {step}" for step in done.steps)])


def changes(*installations: Installation) -> Iterator[str]:
    """A line for each change, and in a dry run its diff."""
    made = [change for each in installations for change in each.changes]
    if not shared("dry_run"):  # Several hosts may make the like change to one file.
        edits_first = sorted(made, key=lambda each: each.action != "edit")
        kept = {each.target: each for each in edits_first}
        made = [each for each in made if kept[each.target] is each]
    rows = columns((bold(each.action), each.target, dim(each.purpose)) for each in made)
    for row, change in zip(rows, made, strict=True):
        yield row
        if shared("dry_run") and change.diff:
            yield indent(change.diff, "    ")
