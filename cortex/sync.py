"""`brain sync`."""

import click

from brain import Brain
from brain._app.history.sync import Outgoing
from brain._senses.text import count
from cortex._command import Result, command
from cortex._options import would_ask, yes_option
from cortex._output import ask, echo
from cortex._show import change_lines

LISTED = 20


@command("sync", example="brain sync git@example.com:me/brain.git\nbrain sync", dry_run=True)
@click.argument("remote", required=False)
@yes_option
def main(brain: Brain, remote: str | None, yes: bool) -> Result:
    """Share the brain through git: commit, fetch, merge and push.

    REMOTE is a git remote's name or address. The first one given is remembered. Before the first push it
    says what will leave the machine, and on a terminal it asks. It names every instruction that it brings in.
    """

    def announce(outgoing: Outgoing) -> None:
        files = ", ".join(
            f"{name} ({n})" if name.endswith("/") else name for name, n in outgoing.files.items()
        )
        echo(
            f"The first push to {outgoing.url} sends {count(outgoing.commits, 'commit')} "
            f"and these files: {files}.\n"
            "They quote commands, errors, notes and whole episodes, with known secrets masked, so the remote "
            "should be private. Raw activity in local/ stays here.",
            err=True,
        )
        if would_ask(yes):
            ask("Push?")

    synced = brain.history.sync(remote, before_first_push=announce)
    received = count(len(synced.received), "change")
    if synced.instructions:
        received += f" and {count(len(synced.instructions), 'instruction')},"
    said = f"Received {received} and sent {count(synced.sent, 'commit')}."
    return Result(synced, [*change_lines(synced.received[-LISTED:]), *map(str, synced.instructions), said])


if __name__ == "__main__":
    main()
