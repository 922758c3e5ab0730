"""`brain prune`."""

from brain import Brain
from cortex._command import Result, command
from cortex._show import change_lines


@command("prune", example="brain prune --dry-run", dry_run=True)
def main(brain: Brain) -> Result:
    """Clear whatever has outlived its use.

    Items move to the archive beside their file. Only raw activity and caches are deleted.
    """
    report = brain.prune()
    lines = change_lines(report.changes) + [f"Cleared {what}" for what in report.cleared]
    return Result(report, lines or "Nothing has outlived its use.")


if __name__ == "__main__":
    main()
