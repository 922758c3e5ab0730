"""The flags and argument types that several commands share, and asking for confirmation."""

import re
import sys
from collections.abc import Callable
from datetime import datetime, timedelta

import click
from click.decorators import FC

from brain._senses import clock
from brain._senses.errors import InputError
from cortex._command import shared
from cortex._output import ask

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DAYS_AGO = {"today": 0, "yesterday": 1, "tomorrow": -1}


class When(click.ParamType[datetime]):
    """A time, a date, or a span such as 7d, back from now or `ahead`. A date means its start or its end."""

    name = "date"

    def __init__(self, *, end_of_day: bool = False, ahead: bool = False) -> None:
        self._end_of_day, self._direction = end_of_day, 1 if ahead else -1

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        text = value.strip().lower()
        try:
            if span := re.fullmatch(r"(\d{1,4}) ?([mhdw])", text):
                return clock.now() + self._direction * timedelta(**{_UNITS[span[2]]: int(span[1])})
            if text in _DAYS_AGO:
                text = f"{clock.now() - timedelta(days=_DAYS_AGO[text]):%Y-%m-%d}"
            when = clock.parse(text.upper(), "It")
        except InputError:
            self.fail(f"{value!r} is not like 2026-03-02, 2026-03-02T09:00Z, yesterday or 7d.", param, ctx)
        if not 1900 <= when.year < 9000:
            self.fail(f"{value!r} is too far from now.", param, ctx)
        is_date = len(text) <= len("2026-03-02")
        return when + timedelta(days=1, seconds=-1) if self._end_of_day and is_date else when


def finished_option(states: str) -> Callable[[FC], FC]:
    return click.option("--finished", is_flag=True, help=f"List the {states} ones instead.")


yes_option = click.option("--yes", "-y", is_flag=True, help="Go ahead without asking.")
as_of_option = click.option("--as-of", type=When(end_of_day=True), help="Show it as it stood then (UTC).")


def would_ask(yes: bool) -> bool:
    """Whether to ask first: there is a terminal, and neither --yes nor --dry-run was given."""
    return sys.stdin.isatty() and not (yes or shared("dry_run"))


def confirm(question: str, yes: bool) -> None:
    """Ask the user to confirm, and abort on a no. Without a terminal, it requires --yes or --dry-run."""
    if would_ask(yes):
        ask(question)
    elif not (yes or shared("dry_run")):
        raise click.UsageError("This is the user's decision, and there is no terminal to ask on. Add --yes.")
