"""`brain inbox`."""

import sys

import click

from brain import Brain, InputError
from brain._api.inbox import Entry
from brain._senses.text import count, one_line
from cortex._command import Result, shared
from cortex._group import group
from cortex._options import confirm, yes_option
from cortex._output import echo, warn
from cortex._show import bold, dim

NOTHING = "Nothing is waiting for you."
LONGEST_LINE = 1100


@group("inbox")
def main() -> None:
    """Decide on what the brain proposes.

    On a terminal it goes through the decisions, and one key approves, edits, rejects or skips each.
    Elsewhere it lists them, and a decision needs --yes.
    """


@main.command("list", example="brain inbox list")
def list_(brain: Brain) -> Result:
    """List what is waiting, with its evidence."""
    entries = brain.inbox.list()
    if entries and _is_interactive():
        return Result(None, _go_through(brain, entries))
    how = dim("Decide with: brain inbox approve ID, reject ID, or edit ID TEXT")
    return Result(entries, "\n\n".join([*map(_card, entries), how]) if entries else NOTHING)


@main.command("approve", example="brain inbox approve 3f9a --yes", dry_run=True)
@click.argument("id")
@yes_option
def approve(brain: Brain, id: str, yes: bool) -> Result:
    """Say yes to one entry."""
    entry = brain.inbox.get(id)
    confirm(f"{_card(entry)}\nApprove?", yes)
    return Result(brain.inbox.approve(entry), f"Approved: {one_line(entry.title, LONGEST_LINE)}")


@main.command("edit", example='brain inbox edit 3f9a "Use pnpm for every install" --yes', dry_run=True)
@click.argument("id")
@click.argument("text", nargs=-1, required=True)
@yes_option
def edit(brain: Brain, id: str, text: tuple[str, ...], yes: bool) -> Result:
    """Approve one entry in your own words."""
    entry, words = brain.inbox.get(id), " ".join(text)
    confirm(f"{_card(entry)}\nApprove in your words?", yes)
    return Result(brain.inbox.approve(entry, words), f"Approved: {one_line(words, LONGEST_LINE)}")


@main.command("reject", example="brain inbox reject 3f9a --yes", dry_run=True)
@click.argument("id")
@yes_option
def reject(brain: Brain, id: str, yes: bool) -> Result:
    """Say no to one entry."""
    entry = brain.inbox.get(id)
    confirm(f"{_card(entry)}\nReject?", yes)
    return Result(brain.inbox.reject(entry), f"Rejected: {one_line(entry.title, LONGEST_LINE)}")


def _is_interactive() -> bool:
    """Whether this is a bare `brain inbox` on a terminal. `brain inbox list` always lists."""
    parent = click.get_current_context().parent
    is_bare = parent is not None and not parent.invoked_subcommand
    return is_bare and sys.stdin.isatty() and sys.stdout.isatty() and not shared("json")


def _card(entry: Entry) -> str:
    heading = f"{dim(f'{entry.kind} {one_line(entry.id)}')}\n{bold(one_line(entry.title, LONGEST_LINE))}"
    return "\n".join([heading, *(f"  {one_line(line, LONGEST_LINE)}" for line in entry.evidence)])


def _go_through(brain: Brain, entries: list[Entry]) -> str:
    skipped: set[str] = set()
    # Listed afresh each time, since one decision can dissolve another.
    while left := [entry for entry in entries if entry.id not in skipped]:
        rest = f"{len(left) - 1} more after this" if len(left) > 1 else "This is the last one"
        echo(f"{_card(left[0])}\n{dim(rest)}")
        key = _key(left[0])
        if key == "q":
            break
        try:
            if not _act(brain, left[0], key):
                skipped.add(left[0].id)
        except InputError as error:
            warn(error)
        echo()
        entries = brain.inbox.list()
    return f"{count(len(entries), 'decision')} still waiting." if entries else NOTHING


def _key(entry: Entry) -> str:
    actions = ["approve", *(["edit"] if entry.editable else []), "reject", "skip", "quit"]
    echo("  ".join(f"[{action[0]}]{action[1:]}" for action in actions) + " ", nl=False)
    named = {action[0]: action for action in actions}
    try:
        while (key := click.getchar().lower()) not in named:
            pass
    except EOFError:
        key = "q"
    echo(bold(named[key]))
    return key


def _act(brain: Brain, entry: Entry, key: str) -> bool:
    """Do what a key asks with an entry. Returns whether the entry was decided."""
    if key == "a":
        brain.inbox.approve(entry)
    elif key == "r":
        brain.inbox.reject(entry)
    elif key == "e" and (text := click.prompt("Your words (empty to skip)", default="", show_default=False)):
        brain.inbox.approve(entry, text)
    else:
        return False
    return True


if __name__ == "__main__":
    main()
