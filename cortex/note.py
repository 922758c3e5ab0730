"""`brain note`."""

import os

import click

from brain import Brain, InputError
from cortex._command import Result, command


@command(
    "note",
    example='brain note "The staging certificate was renewed"',
    free_text=True,
    dry_run=True,
)
@click.argument("text", nargs=-1, required=True)
def main(brain: Brain, text: tuple[str, ...]) -> Result:
    """Note something that happened, for the loops and for `recall`."""
    if not "".join(text).strip():
        raise InputError("The note is empty.")
    added = brain.observe([{"kind": "note", "text": " ".join(text), "cwd": os.getcwd()}])
    return Result({"added": added}, "Noted.")


if __name__ == "__main__":
    main()
