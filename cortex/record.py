"""`brain record`."""

import click

from brain import Brain
from cortex._command import Result, command


@command(
    "record",
    example='brain record habit:read-first true "Read the config before changing it"',
    free_text=True,
    dry_run=True,
)
@click.argument("id")
@click.argument("outcome")
@click.argument("note", nargs=-1)
def main(brain: Brain, id: str, outcome: str, note: tuple[str, ...]) -> Result:
    """Record that a behaviour worked or failed.

    OUTCOME is true/false, yes/no, 1/0 or success/failure. Start a new ID with instinct: (safety),
    reflex: (automatic), skill: (an ability) or habit: (a pattern).
    """
    pathway = brain.record(id, outcome, " ".join(note))
    verb = "worked" if pathway.recent[-1] else "failed"
    record = f"{pathway.successes} of {pathway.fires} worked so far, weight {pathway.weight:.2f}"
    return Result(pathway, f"{pathway.id} {verb}: {record}")


if __name__ == "__main__":
    main()
