"""`brain check`."""

import shlex

import click

from brain import Brain
from cortex._command import NO, OK, Result, command
from cortex._show import dim


@command(
    "check",
    example='brain check "cd web && npm run lint"',
    free_text=True,
)
@click.argument("words", metavar="COMMAND", nargs=-1, required=True)
@click.option("--cwd", metavar="PATH", help="Where it would run, if not here.")
@click.option("--shell", metavar="NAME", help="The shell that would run it, such as zsh.")
def main(brain: Brain, words: tuple[str, ...], cwd: str | None, shell: str | None) -> Result:
    """Give advice on a command before it is run.

    Prints nothing and exits 0 if no lesson or guideline's check applies, and exits 1 if one does. The
    command is never run.
    """
    advice = brain.check(words[0] if len(words) == 1 else shlex.join(words), cwd, shell=shell)
    lines = [f"{'Stop: ' if each.stop else ''}{each.text} {dim(f'({each.id})')}" for each in advice]
    return Result(advice, lines, NO if advice else OK)


if __name__ == "__main__":
    main()
