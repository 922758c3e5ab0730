"""`brain reflect`."""

import json
from typing import IO

import click

from brain import Brain, InputError
from cortex._command import Result, command
from cortex._show import bold

PARTS = {
    "worked": "What worked",
    "failed": "What failed",
    "root_causes": "Root causes",
    "loop_impact": "Loops",
    "adjustments": "Next time",
}


@command(
    "reflect",
    example="brain reflect\n"
    """echo '{"root_causes": ["The cache was stale"], "confidence_delta": -0.2}' | brain reflect -""",
    dry_run=True,
)
@click.argument("file", required=False, type=click.File(encoding="utf-8-sig"))
@click.option(
    "--dismiss", metavar="ID", help="Retire this adjustment. `brain recall adjustments` lists them."
)
def main(brain: Brain, file: IO[str] | None, dismiss: str | None) -> Result:
    """Analyse the work since the last reflection.

    With FILE, or - for stdin, store the agent's own reflection instead: a JSON object with lists of text
    under worked, failed, root_causes, loop_impact and adjustments, and a confidence_delta from -1 to 1.
    """
    if dismiss is not None:
        if file:
            raise InputError("Give a reflection or --dismiss, not both.")
        adjustment = brain.dismiss_adjustment(dismiss)
        return Result(adjustment, f"Dismissed {adjustment.id}: {adjustment.text}")
    try:
        written = json.load(file) if file else None
    except ValueError as error:
        raise InputError(f"The reflection is not JSON in UTF-8: {error}.") from None
    if (reflection := brain.reflect(written)) is None:
        return Result(None, "Nothing to reflect on since the last time.")
    lines = []
    for part, title in PARTS.items():
        if points := getattr(reflection, part):
            lines += [bold(title), *(f"  - {point}" for point in points)]
    return Result(reflection, [*lines, f"{bold('Confidence')} {reflection.confidence_delta:+.2f}"])


if __name__ == "__main__":
    main()
