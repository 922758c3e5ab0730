"""`brain demo`."""

from collections.abc import Iterator
from contextlib import nullcontext
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from brain import Brain, InputError
from brain._app.changes import Change
from brain._senses import clock
from brain._senses.text import one_line
from cortex import _demo_history as history
from cortex._command import Result, command
from cortex._show import bold, columns, dim

SHOWN = {"lesson": ("learn",), "pathway": ("strengthen", "weaken", "prune"), "loop": ("close",)}


@command("demo", example="brain demo\nbrain demo --keep ./tour", opens=False)
@click.option(
    "--keep", type=click.Path(file_okay=False, path_type=Path), help="Leave the brain in this folder."
)
def main(keep: Path | None) -> Result:
    """Watch it learn from ten invented days of an agent's work.

    It runs the real pipeline in a temporary folder, and touches nothing else.
    """
    if keep and (keep / ".brain").exists():
        raise InputError(f"{keep} already holds a brain. Name a new folder.")
    with nullcontext(keep) if keep else TemporaryDirectory() as folder:
        brain, learned = _simulate(Path(folder) / ".brain")
        briefing = brain.context()
    ending = f"Look around: brain --brain {keep} status" if keep else "Start your own: brain init"
    text = [
        *_diary(learned),
        "",
        bold("What the agent is told at its next start:"),
        "",
        briefing.text,
        ending,
    ]
    return Result({"days": learned, "briefing": briefing}, text)


def _simulate(path: Path) -> tuple[Brain, list[list[Change]]]:
    now = (clock.now() - timedelta(days=len(history.DAYS))).replace(hour=9, minute=0, second=0, microsecond=0)
    brain, learned = Brain.init(path, clock=lambda: now), []
    for number, day in enumerate(history.DAYS, 1):
        if number > history.UNBRIEFED:
            brain.context()
        if day.question:
            brain.loops.open(day.question)
        events = list(history.events(day, now))
        now += timedelta(minutes=30)
        brain.observe(events)
        for outcome in day.outcomes:
            brain.record(*outcome)
        for title, ending, result in day.tasks:
            task = brain.board.add(title)
            if ending:
                getattr(brain.board, ending)(task.id, result)
        changes = brain.tick().changes
        brain.pulse.check()
        now += timedelta(hours=1)
        learned.append(changes + brain.tick().changes)
        now += timedelta(hours=22, minutes=30)
    return brain, learned


def _diary(learned: list[list[Change]]) -> Iterator[str]:
    yield bold("Ten invented days of an agent working on a web shop. It is briefed from the fifth on.")
    for number, (day, changes) in enumerate(zip(history.DAYS, learned, strict=True), 1):
        rows = [
            ("failed", f"{call} {dim(f'→ {one_line(output.splitlines()[0], 60)}')}")
            for call, status, output in dict.fromkeys(day.calls)
            if status
        ]
        rows += [
            (change.type, f"{change.target} {change.reason}" if change.kind == "pathway" else change.reason)
            for change in changes
            if change.type in SHOWN.get(change.kind, ())
        ]
        closed_a_loop = any((change.kind, change.type) == ("loop", "close") for change in changes)
        if number <= history.UNBRIEFED or closed_a_loop:
            yield f"\nDay {number}"
            yield from (f"  {line}" for line in columns((bold(f"{verb:<10}"), what) for verb, what in rows))


if __name__ == "__main__":
    main()
