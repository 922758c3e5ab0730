"""`brain pulse`."""

from typing import get_args

import click

from brain import Brain
from brain._work.model import Mode
from cortex._command import NO, OK, Result, command


@command("pulse", example="brain pulse --quiet && my-agent", dry_run=True)
@click.option("--peek", is_flag=True, help="Look without firing.")
@click.option(
    "--mode", type=click.Choice(get_args(Mode)), help="Use this threshold, not the one in the settings."
)
@click.option("--quiet", is_flag=True, help="Print nothing unless it wakes, so that cron sends no mail.")
def main(brain: Brain, peek: bool, mode: Mode | None, quiet: bool) -> Result:
    """Exit 0 if there is reason to wake the agent, and say why."""
    reading = brain.pulse.peek(mode) if peek else brain.pulse.check(mode)
    if reading.wake:
        return Result(reading, f"{'Would wake' if peek else 'Wake'}: {reading.reason}", OK)
    return Result(reading, "" if quiet else f"No reason to wake: {reading.reason}.", NO)


if __name__ == "__main__":
    main()
