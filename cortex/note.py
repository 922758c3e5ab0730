"""`brain note`."""

import os

import click

from brain import Brain
from cortex._command import Result, command


@command(
    "note",
    example='brain note "The staging certificate was renewed"',
    context_settings={"ignore_unknown_options": True},
)
@click.argument("text", nargs=-1, required=True)
def main(brain: Brain, text: tuple[str, ...]) -> Result:
    """Add one event to the activity."""
    added = brain.observe([{"kind": "note", "text": " ".join(text), "cwd": os.getcwd()}])
    return Result({"added": added}, "Noted.")


if __name__ == "__main__":
    main()
