"""`brain recall`."""

from typing import Any

import click

from brain import Brain
from cortex._command import Result, command
from cortex._options import When
from cortex._show import dim


@command(
    "recall",
    example='brain recall "which API style does billing use?"\n'
    'brain recall "what happened last week"\n'
    "brain recall billing --as-of 2026-01-15",
    free_text=True,
)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), help="The most hits to show.")
@click.option("--budget", type=click.IntRange(1), metavar="TOKENS", help="The most text to show.")
@click.option("--label", "labels", multiple=True, help="Only what has this label. Can be repeated.")
@click.option("--as-of", type=When(end_of_day=True), help="Answer with what was true then (UTC).")
@click.option(
    "--known-at", type=When(end_of_day=True), help="Answer with what the brain believed then (UTC)."
)
def main(brain: Brain, query: tuple[str, ...], **options: Any) -> Result:
    """Search statements, episodes and what was learned.

    Ask about a subject, a name, two names, a period, or a kind of thing such as decisions or lessons.
    An episode's id shows it whole.
    """
    hits = brain.memory.recall(" ".join(query), **options)
    parts = (str(hit).rpartition("\n") for hit in hits)
    return Result(hits, [f"{text}\n{dim(citation)}" for text, _, citation in parts] or "Nothing was found.")


if __name__ == "__main__":
    main()
