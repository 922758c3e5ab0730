"""`brain loops`."""

import math
from collections.abc import Iterator
from datetime import timedelta

import click

from brain import Brain
from brain._features.loops.model import Loop
from brain._senses import clock
from brain._senses.text import ago, one_line, quote
from cortex._command import Result
from cortex._group import group
from cortex._options import finished_option
from cortex._show import bold, change_lines, columns, dim, facts, moment, nothing


@group("loops")
def main() -> None:
    """Keep open questions that watch the activity for their answers."""


@main.command("open", example='brain loops open "Why does the nightly backup fail?"', dry_run=True)
@click.argument("question", nargs=-1, required=True)
@click.option("--anchor", default="", help="What it is about. Derived from the question if not given.")
@click.option(
    "--words", multiple=True, help="Words that mark evidence, with commas between. Derived if not given."
)
@click.option(
    "--days",
    type=click.FloatRange(0, 3650, min_open=True),
    help="Keep it for this many calendar days, however quiet they are.",
)
def open_(
    brain: Brain, question: tuple[str, ...], anchor: str, words: tuple[str, ...], days: float | None
) -> Result:
    """Keep a question until the activity answers it."""
    if days and math.isnan(days):  # It passes for being within any range.
        raise click.BadParameter("nan is not a number of days.", param_hint="'--days'")
    sought = ",".join(words).split(",")
    life = timedelta(days=days) if days else None
    live = {loop.id for loop in brain.loops.list()}
    loop = brain.loops.open(" ".join(question), anchor=anchor, words=sought, expires=life)
    if (id := loop.merged_into or loop.id) in live:
        return Result(loop, f"Already open as {id}, which is renewed: {brain.loops.get(id).question}")
    return Result(loop, f"Opened {loop.id}, watching for: {', '.join(loop.words)}")


@main.command("list", example="brain loops list --finished")
@finished_option("closed, merged and archived")
def list_(brain: Brain, finished: bool) -> Result:
    """List the open loops."""
    loops, now = brain.loops.list(finished=finished), clock.now()
    rows = (
        (loop.id, _state(loop), dim(ago(loop.opened_at, now)), one_line(loop.question, 100)) for loop in loops
    )
    if not (loops or finished) and brain.loops.list(finished=True):
        return Result(loops, "No loop is open. See the answers with: brain loops list --finished")
    empty = nothing("loops", "Open one: brain loops open QUESTION", finished=finished)
    return Result(loops, columns(rows) or empty)


@main.command("show", example="brain loops show 3f2a")
@click.argument("id")
def show(brain: Brain, id: str) -> Result:
    """Show a loop with its evidence."""
    loop = brain.loops.get(id)
    return Result(loop, [bold(one_line(loop.question, 1000)), *facts(_details(loop)), *_evidence(loop)])


@main.command("close", example='brain loops close 3f2a "The disk was full"', free_text=True, dry_run=True)
@click.argument("id")
@click.argument("answer", nargs=-1)
def close(brain: Brain, id: str, answer: tuple[str, ...]) -> Result:
    """Close a loop, with its answer if you have one."""
    loop = brain.loops.close(id, " ".join(answer))
    return Result(loop, f"Closed {loop.id}: {one_line(loop.question)}")


@main.command("reopen", example="brain loops reopen 3f2a", dry_run=True)
@click.argument("id")
def reopen(brain: Brain, id: str) -> Result:
    """Open a finished loop again, ruling out what closed it."""
    verb = "Already open:" if brain.loops.get(id).is_live else "Reopened"
    loop = brain.loops.reopen(id)
    return Result(loop, f"{verb} {loop.id}: {one_line(loop.question)}")


@main.command("scan", example="brain loops scan --dry-run", dry_run=True)
def scan(brain: Brain) -> Result:
    """Put new activity to the loops now. A tick does this too."""
    changes = brain.loops.scan()
    return Result(changes, change_lines(changes) or "Nothing new for any loop.")


def _state(loop: Loop) -> str:
    return "doubtful" if loop.doubtful else loop.state


def _details(loop: Loop) -> dict[str, str | None]:
    return {
        "id": loop.id,
        "state": "may be answered: see `brain inbox`" if loop.doubtful else loop.state,
        "answer": loop.answer,
        "resolved by": loop.resolved_by,
        "merged into": loop.merged_into,
        "anchor": loop.anchor,
        "words": ", ".join(loop.words),
        "also asked": "; ".join(loop.also_asked),
        "opened": moment(loop.opened_at),
        "expires": moment(loop.expires_at) if loop.is_live else None,
        "ended": moment(loop.ended_at) if loop.ended_at else None,
        "ruled out": ", ".join(loop.ruled_out),
    }


def _evidence(loop: Loop) -> Iterator[str]:
    for match in loop.matches:
        yield f"\n{moment(match.ts)}  {match.kind} {match.event[:12]}  {quote(match.quote, 160)}"
        yield dim(f"  {match.verdict}, score {match.score:.2f}: {match.reason}")


if __name__ == "__main__":
    main()
