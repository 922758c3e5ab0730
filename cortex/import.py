"""`brain import`."""

import click

from brain import Brain
from brain._senses.text import count
from cortex._command import Result, command
from cortex._output import progress_bar


@command("import", example="brain import\nbrain import events.jsonl ~/old-sessions/", dry_run=True)
@click.argument("paths", nargs=-1, type=click.Path(allow_dash=True))
def main(brain: Brain, paths: tuple[str, ...]) -> Result:
    """Read past agent sessions, or files of events.

    Each of PATHS is a file, a folder or - for stdin; with none, this project's transcripts are found. The
    format is recognised by itself, and importing again adds nothing twice.
    """
    with progress_bar("Importing") as progress:
        results = brain.import_history(*paths, progress=progress)
    if not results:
        where = "there" if paths else "of this project. Name a file or folder: brain import PATH"
        return Result([], f"Found no events or transcripts {where}.")
    events, new = sum(each.events for each in results), sum(each.new for each in results)
    formats = ", ".join(dict.fromkeys(each.format for each in results))
    failures, skipped = sum(each.failures for each in results), sum(len(each.skipped) for each in results)
    said = (
        f"Read {count(events, 'event')} from {count(len(results), 'file')} ({formats}): {failures:,} failed"
    )
    said += f", {new:,} new" + (f", {count(skipped, 'damaged line')} skipped." if skipped else ".")
    return Result(results, said + (" `brain tick` learns from them." if new else ""))


if __name__ == "__main__":
    main()
