"""`brain adjust`."""

import click

from brain import Brain
from cortex._command import Result, command


@command(
    "adjust",
    example='brain adjust habit:read-first 0.8 "Proven elsewhere"',
    free_text=True,
    dry_run=True,
)
@click.argument("id")
@click.argument("weight", type=float)
@click.argument("reason", nargs=-1)
def main(brain: Brain, id: str, weight: float, reason: tuple[str, ...]) -> Result:
    """Set a pathway's weight by hand, from 0 to 1."""
    pathway = brain.pathways.adjust(id, weight, " ".join(reason))
    return Result(pathway, f"{pathway.id} now weighs {pathway.weight:.2f}")


if __name__ == "__main__":
    main()
