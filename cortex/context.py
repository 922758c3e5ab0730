"""`brain context`."""

from datetime import datetime

import click

from brain import Brain
from cortex._command import Result, command
from cortex._options import as_of_option


@command("context", example='brain context --for "fix the release script"')
@click.option("--for", "task", default="", metavar="TEXT", help="Put first what bears on this task.")
@as_of_option
def main(brain: Brain, task: str, as_of: datetime | None) -> Result:
    """Print the briefing, and keep BRAIN.md current."""
    briefing = (brain.as_of(as_of) if as_of else brain).context(task)
    return Result(briefing, briefing.text)


if __name__ == "__main__":
    main()
