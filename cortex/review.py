"""`brain review`."""

from brain import Brain
from cortex._command import Result, command
from cortex._show import change_lines, first_of

NAMED = 8


@command("review", example="brain review --dry-run", dry_run=True)
def main(brain: Brain) -> Result:
    """Move weights by their outcomes, and decay what is unused."""
    review = brain.pathways.review()
    lines = change_lines(review.changes) or ["Nothing moved."]
    if waiting := [f"{id} ({needed} more)" for id, needed in review.waiting.items()]:
        lines.append(f"Waiting for outcomes: {first_of(waiting, NAMED)}")
    return Result(review, lines)


if __name__ == "__main__":
    main()
