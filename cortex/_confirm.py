"""Making sure that a decision is the user's."""

import sys

import click

from cortex._command import shared

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask. Needed when there is no terminal.")


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def confirm(question: str, yes: bool) -> None:
    if yes or shared("dry_run"):
        return
    if not sys.stdin.isatty():
        raise click.UsageError("This is the user's decision, and there is no terminal to ask on. Add --yes.")
    click.confirm(question, abort=True, err=True)
