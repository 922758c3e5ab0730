"""`brain status`."""

import os
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime

import click

from brain import Brain
from brain._app.status import PathwayStatus, Recurring, Status
from brain._senses.text import ago, one_line
from cortex._command import Result, command
from cortex._options import as_of_option
from cortex._output import styled
from cortex._show import bar, bold, columns, dim

SCREEN = 23  # Lines, which leaves one for the prompt.
MOST_WAITING, MOST_RECURRING = 3, 5
TRENDS = {"up": styled("↑", "green"), "down": styled("↓", "red"), "flat": " "}


@command("status", example="brain status\nbrain status habit:read-first")
@click.argument("id", required=False)
@click.option("--all", "everything", is_flag=True, help="List everything, not just what fits a screen.")
@as_of_option
def main(brain: Brain, id: str | None, everything: bool, as_of: datetime | None) -> Result:
    """Show what waits, what costs you and what was prevented.

    With an ID, show that pathway in full.
    """
    status = (brain.as_of(as_of) if as_of else brain).status(id)
    return Result(status, _one(status.pathways[0], status.now) if id else _screen(status, everything))


def _screen(status: Status, everything: bool) -> Iterator[str]:
    gauges = columns((bold(each.name), each.text) for each in status.gauges if each.name != "inbox")
    pathways = [each for each in status.pathways if everything or not each.lesson]
    sizes = [len(status.waiting), len(status.recurring), len(pathways)]
    if not everything:
        used = 1 + sum(1 + (len(click.unstyle(line)) - 1) // _width() for line in gauges)
        sizes = _shared(SCREEN - used, [min(sizes[0], MOST_WAITING), min(sizes[1], MOST_RECURRING), sizes[2]])
    waiting, recurring, shown = sizes
    yield dim(str(status.path))
    yield from gauges
    if waiting:
        yield from ("", bold(next(each.text for each in status.gauges if each.name == "inbox")))
        yield from _fitted([(dim(one_line(each.id, 40)), each.title) for each in status.waiting[:waiting]])
    if recurring:
        yield from ("", *_costs(status.recurring[:recurring], len(status.recurring), status.now))
    if shown:  # The strongest and the weakest.
        ends = pathways[: shown - shown // 2] + pathways[len(pathways) - shown // 2 :]
        yield from ("", *_table(ends, len(pathways), status.now))
    if not (waiting or recurring or status.pathways):
        yield "\nNothing waits, and no mistake has recurred. `brain import` reads past sessions."


def _shared(lines: int, wanted: list[int]) -> list[int]:
    """The rows of each list, dealt in turn. Each has a gap, a heading and at least one row."""
    rows = [min(each, 1) for each in wanted]
    turns = [place for turn in range(1, SCREEN) for place, most in enumerate(wanted) if turn < most]
    for place in turns[: max(lines - 3 * sum(rows), 0)]:
        rows[place] += 1
    return rows


def _fitted(rows: Sequence[Sequence[str]]) -> list[str]:
    """The rows as columns, the last of which is cut at the terminal's edge."""
    used = max(len(click.unstyle(line)) for line in columns((*row[:-1], "|") for row in rows))
    return columns((*row[:-1], one_line(row[-1], max(_width() - used, 20))) for row in rows)


def _heading(title: str, shown: int, total: int) -> str:
    return title if shown == total else f"{title} ({shown} of {total:,})"


def _costs(recurring: list[Recurring], total: int, now: datetime) -> list[str]:
    rows = [("time", "calls", "tokens", "", "last", _heading("still recurring", len(recurring), total))]
    for each in recurring:
        cost, verb = each.cost, "said" if each.kind == "rule" else "failed"
        tokens = "-" if cost.tokens is None else f"{cost.tokens:,}"
        spent = (cost.time if cost.seconds else "-", f"{cost.calls:,}" if cost.calls else "-", tokens)
        rows.append((*spent, f"{verb} {each.times:,}×", dim(ago(each.last, now)), each.text))
    has_tokens = any(each.cost.tokens is not None for each in recurring)
    heading, *lines = _fitted([row if has_tokens else (*row[:2], *row[3:]) for row in rows])
    return [bold(heading), *lines]


def _table(pathways: list[PathwayStatus], total: int, now: datetime) -> list[str]:
    rows = [
        (each.id, _weight(each), _rate(each), dim(ago(each.last_fired, now)), each.note or "")
        for each in pathways
    ]
    titles = (_heading("pathways", len(pathways), total), "weight", "worked", "used", "last note")
    heading, *lines = _fitted([titles, *rows])
    return [bold(heading), *lines]


def _width() -> int:
    """The terminal's width, or 120. It avoids shutil, which would import three compression libraries."""
    return (sys.stdout.isatty() and os.get_terminal_size().columns) or 120


def _one(pathway: PathwayStatus, now: datetime) -> list[str]:
    marks = "".join("✓" if worked else "✗" for worked in pathway.recent)
    details = {
        "weight": f"{_weight(pathway)} (floor {pathway.floor:.2f})",
        "outcomes": f"{pathway.successes} worked, {pathway.failures} failed",
        "latest": marks and f"{marks} ({pathway.success_rate or 0:.0%})",
        "used": ago(pathway.last_fired, now),
        "last success": pathway.success_note,
        "last failure": pathway.failure_note,
        "note": None if pathway.note in (pathway.success_note, pathway.failure_note) else pathway.note,
    }
    title = bold(pathway.id) + ("" if pathway.state == "active" else f" ({pathway.state})")
    return [title, *columns((dim(name), text) for name, text in details.items() if text)]


def _weight(pathway: PathwayStatus) -> str:
    return f"{bar(pathway.weight)} {pathway.weight:.2f} {TRENDS[pathway.trend]}"


def _rate(pathway: PathwayStatus) -> str:
    total = pathway.successes + pathway.failures
    return f"{pathway.successes / total:4.0%} of {total}" if total else "   -"


if __name__ == "__main__":
    main()
