"""`brain undo`."""

import click

from brain import Brain
from cortex._command import Result, command
from cortex._show import change_lines


@command("undo", example="brain undo\nbrain undo 9f2c41d0", dry_run=True)
@click.argument("id", required=False)
def main(brain: Brain, id: str | None) -> Result:
    """Reverse a batch of changes with a new mutation.

    ID is a mutation from `brain log`, or an item for its latest change. Without one, the latest batch is
    undone. It refuses if a later change depends on the batch.
    """
    changes = brain.history.undo(id)
    return Result(changes, change_lines(changes))


if __name__ == "__main__":
    main()
