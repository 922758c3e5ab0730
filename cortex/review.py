"""`brain review`."""

from brain import Brain
from cortex._command import Result, command
from cortex._show import change_lines

NAMED = 8


@command("review", example="brain review --dry-run", dry_run=True)
def main(brain: Brain) -> Result:
    """Move weights by their outcomes, and decay what is unused."""
    review = brain.pathways.review()
    lines = change_lines(review.changes) or ["Nothing moved."]
    if waiting := [f"{id} ({needed} more)" for id, needed in review.waiting.items()]:
        others = f" and {len(waiting) - NAMED} others" if len(waiting) > NAMED else ""
        lines.append(f"Waiting for outcomes: {', '.join(waiting[:NAMED])}{others}")
    return Result(review, lines)


if __name__ == "__main__":
    main()
