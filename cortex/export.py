"""`brain export`."""

import click

from brain import Brain
from brain._senses.text import count, one_line
from cortex._command import Result, command, shared
from cortex._options import confirm, yes_option
from cortex._output import echo, warn


@command("export", example="brain export AGENTS.md\nbrain export CLAUDE.md --yes", dry_run=True)
@click.argument("file", default="AGENTS.md", type=click.Path())
@yes_option
def main(brain: Brain, file: str, yes: bool) -> Result:
    """Share what is known with agents without plainbrain.

    It keeps one marked block in FILE, by default AGENTS.md: the approved guidelines, the recipes and the
    project's best lessons, with nothing personal and nothing about this machine. It shows the change and
    asks first. The rest of the file stays as it is.
    """
    with brain.dry_run():
        result = brain.hosts.export(file)
    for text in result.withheld:
        warn(f"Left out, as it names a personal path, an address or a secret: {one_line(text, 80)}")
    held = ", ".join(count(number, kind) for kind, number in result.items.items() if number)
    if not result.diff:
        return Result(result, f"{file} is up to date." if held else "There is nothing to export yet.")
    if shared("dry_run"):
        return Result(result, result.diff)
    if not shared("json"):
        echo(result.diff, err=not yes)
    confirm(f"Write this to {file}?", yes)
    return Result(brain.hosts.export(file), f"{file} now holds {held or 'no block of ours'}.")


if __name__ == "__main__":
    main()
