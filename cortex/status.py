"""`brain status`."""

import os
import sys
from collections.abc import Iterator
from datetime import datetime

import click

from brain import Brain
from brain._app.status import PathwayStatus, Status
from brain._senses.text import count, one_line
from cortex._command import Result, command
from cortex._options import as_of_option
from cortex._output import styled
from cortex._show import ago, bar, bold, columns, dim

SHOWN = 40
TRENDS = {"up": styled("↑", "green"), "down": styled("↓", "red"), "flat": " "}


@command("status", example="brain status\nbrain status habit:read-first")
@click.argument("id", required=False)
@click.option("--all", "everything", is_flag=True, help=f"List every pathway, not just {SHOWN}.")
@as_of_option
def main(brain: Brain, id: str | None, everything: bool, as_of: datetime | None) -> Result:
    """Show how things stand, or one pathway in full."""
    status = (brain.as_of(as_of) if as_of else brain).status(id)
    return Result(status, _one(status.pathways[0], status.now) if id else _screen(status, everything))


def _screen(status: Status, everything: bool) -> Iterator[str]:
    pathways = status.pathways
    yield f"{bold(count(len(pathways), 'pathway'))} {dim(f'in {status.path}')}"
    if not pathways:
        yield 'Record the first with: brain record habit:read-first true "What happened"'
    elif everything or len(pathways) <= SHOWN:
        yield from _table(pathways, status.now)
    else:
        yield from _table(pathways[: SHOWN // 2] + pathways[-SHOWN // 2 :], status.now)
        yield dim(f"These are the strongest and the weakest. --all adds the other {len(pathways) - SHOWN}.")
    if status.gauges:
        yield ""
        yield from columns((bold(gauge.name), gauge.text) for gauge in status.gauges)


def _table(pathways: list[PathwayStatus], now: datetime) -> list[str]:
    room = max(_width() - 48 - max(len(each.id) for each in pathways), 20)
    rows = [
        (
            each.id,
            _weight(each),
            _rate(each),
            dim(ago(each.last_fired, now)),
            one_line(each.note or "", room),
        )
        for each in pathways
    ]
    return ["", *columns([[dim(title) for title in ("", "weight", "worked", "used", "last note")], *rows])]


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
