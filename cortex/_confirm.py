"""Asking before going ahead. `--yes` is the answer in advance, and a dry run needs none."""

import sys

import click

from cortex._command import shared
from cortex._output import ask


def would_ask(yes: bool) -> bool:
    return sys.stdin.isatty() and not (yes or shared("dry_run"))


def confirm(question: str, yes: bool) -> None:
    """For a decision that is the user's, and so is never taken for granted."""
    if would_ask(yes):
        ask(question)
    elif not (yes or shared("dry_run")):
        raise click.UsageError("This is the user's decision, and there is no terminal to ask on. Add --yes.")
