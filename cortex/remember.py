"""`brain remember`."""

import os
import re
from typing import TYPE_CHECKING, Any

import click

from brain import Brain
from brain._senses.text import count
from cortex._command import Result, command
from cortex._options import When

if TYPE_CHECKING:
    from brain._features.memory.remember import Remembered

_LIKE_A_PATH = re.compile(
    r"(?!\w+://)\S*[/\\]\S*|\S+\.(?:md|markdown|txt|jsonl?|ndjson|mbox|ics)", re.IGNORECASE
)


@command(
    "remember",
    example='brain remember "Staging is rebuilt every Sunday night"\n'
    "brain remember notes/ inbox.mbox --label work\n"
    "gh issue list --state all --limit 1000 --json url,number,title,body,author,createdAt,comments"
    " | brain remember -",
    dry_run=True,
)
@click.argument("what", nargs=-1, metavar="[TEXT | PATH...]")
@click.option(
    "--text", "is_text", is_flag=True, help="Take the arguments as text, even if they look like paths."
)
@click.option("--transcripts", is_flag=True, help="Take the messages of imported transcripts.")
@click.option(
    "--label", "labels", multiple=True, help="Add a label, to filter by in `recall`. Can be repeated."
)
@click.option("--at", "ts", type=When(), help="When it happened, where the source does not say.")
@click.option("--speaker", default="", help="Who said it, where the source does not say.")
@click.option("--session", default="", help="The conversation that it belongs to.")
@click.option("--source", default="", help="What to cite it as.")
@click.option("--revive", is_flag=True, help="Take in again even what was forgotten.")
def main(
    brain: Brain, what: tuple[str, ...], is_text: bool, transcripts: bool, revive: bool, **fields: Any
) -> Result:
    """Keep text, files or folders as episodes.

    It reads Markdown notes, episode JSONL, mbox mail, .ics calendars, and the JSON of `gh issue list` and
    `gh pr list`; `-` is standard input. Taking a source again adds only what changed.
    """
    if not (what or transcripts):
        raise click.UsageError("Give some text, a file or folder, `-`, or --transcripts.")
    if transcripts or (not is_text and all(map(_is_path, what))):
        result = brain.memory.remember(*what, transcripts=transcripts, revive=revive, **fields)
    else:
        result = brain.memory.ingest([{"text": " ".join(what), **fields}], revive=revive)
    return Result(result, _summary(result))


def _is_path(argument: str) -> bool:
    """Whether an argument is, or looks like, a path. A mistyped path must be an error, and not a memory."""
    looks_like_one = len(argument) < 1_000 and _LIKE_A_PATH.fullmatch(argument)
    return argument == "-" or os.path.exists(argument) or bool(looks_like_one)


def _summary(result: "Remembered") -> str:
    said = []
    if len(result.added) == 1:
        said.append(f"Remembered 1 episode: {result.added[0]}")
    elif result.added:
        said.append(f"Remembered {len(result.added):,} episodes")
    if result.changed:
        said.append(f"{count(len(result.changed), 'episode')} updated")
    if result.unchanged:
        said.append(f"{len(result.unchanged):,} already known")
    if result.forgotten:
        said.append(f"{len(result.forgotten):,} forgotten earlier and left out (--revive takes them in)")
    return "; ".join(said) or "Found nothing to remember."


if __name__ == "__main__":
    main()
