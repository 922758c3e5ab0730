"""Pieces of output that several commands share."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from brain._senses.text import one_line
from cortex._output import styled

if TYPE_CHECKING:
    from brain._app.changes import Change
    from brain._work.breakers import Stop

TRIPPED = ("batch", "failures", "rounds", "credit")
_BAR_WIDTH = 10


def bar(share: float) -> str:
    """A coloured bar that is filled to a share from 0 to 1."""
    filled = round(min(max(share, 0), 1) * _BAR_WIDTH)
    colour = "green" if share >= 0.8 else "red" if share < 0.3 else "yellow"
    return styled("█" * filled, colour) + dim("░" * (_BAR_WIDTH - filled))


def dim(text: str) -> str:
    return styled(text, "dim")


def bold(text: str) -> str:
    return styled(text, "bold")


def moment(when: datetime) -> str:
    """A time in UTC, in a form that `--since` and `--as-of` take."""
    return f"{when.astimezone(UTC):%Y-%m-%d %H:%M}"


def columns(rows: Iterable[Sequence[str]]) -> list[str]:
    """The rows as lines with aligned columns.

    A table library would cost more to import than `status` may take in all.
    """
    cells = [[(cell, len(click.unstyle(cell))) for cell in row] for row in rows]
    widths = [max(size for _, size in column) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - size) for (cell, size), width in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    ]


def facts(named: Mapping[str, str | None]) -> list[str]:
    """An aligned line for each name that has a value."""
    return columns((dim(name), one_line(value, 1_000)) for name, value in named.items() if value)


def nothing(things: str, way_in: str, *, finished: bool = False) -> str:
    """What an empty list says."""
    return f"No finished {things}." if finished else f"No {things}. {way_in}"


def first_of(names: Sequence[str], most: int) -> str:
    """The first `most` names, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def change_lines(changes: "Iterable[Change]") -> list[str]:
    return columns((bold(c.type), dim(c.kind), c.target, one_line(c.reason)) for c in changes)


def stop_line(stop: "Stop") -> str:
    """A sentence that says why work has stopped, and when that lifts."""
    if stop.breaker in TRIPPED and stop.until:
        return f"Stopped by the {stop.breaker} breaker: {stop.reason}. It lifts at {moment(stop.until)} UTC."
    said = f"Waiting: {stop.reason}." if stop.breaker != "idle" else stop.reason.capitalize() + "."
    return said + (f" That lifts at {moment(stop.until)} UTC." if stop.until else "")
