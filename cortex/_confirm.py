"""Asking before going ahead. `--yes` is the answer in advance, and a dry run needs none."""

import sys

import click

from cortex._command import shared
from cortex._output import ask


def would_ask(yes: bool) -> bool:
    """Whether to ask first: there is a terminal, and neither --yes nor --dry-run was given."""
    return sys.stdin.isatty() and not (yes or shared("dry_run"))


def confirm(question: str, yes: bool) -> None:
    """Ask the user to confirm, and abort on a no. Without a terminal, it requires --yes or --dry-run."""
    if would_ask(yes):
        ask(question)
    elif not (yes or shared("dry_run")):
        raise click.UsageError("This is the user's decision, and there is no terminal to ask on. Add --yes.")
