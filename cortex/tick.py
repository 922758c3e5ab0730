"""`brain tick`."""

from brain import Brain
from cortex._command import FAILED, OK, Result, command
from cortex._output import echo
from cortex._show import change_lines


@command("tick", example="brain tick", dry_run=True)
def main(brain: Brain) -> Result:
    """Learn from new activity, do what is due, and commit.

    It prints nothing when there is nothing to say, so it suits cron. If a step fails, the others still run.
    """
    report = brain.tick()
    for error in report.errors:
        echo(f"Error in {error}", err=True)
    return Result(report, change_lines(report.changes), FAILED if report.errors else OK)


if __name__ == "__main__":
    main()
