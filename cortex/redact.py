"""`brain redact`."""

import sys

import click

from brain import Brain
from brain._app.redaction.steps import Redacted
from brain._senses.text import count
from cortex._command import NO, OK, Result, command, shared
from cortex._options import confirm, yes_option
from cortex._output import echo

LISTED = 20


@command(
    "redact",
    example="brain redact -\nbrain redact - --yes < leaked.txt",
    dry_run=True,
    free_text=True,
)
@click.argument("text")
@yes_option
def main(brain: Brain, text: str, yes: bool) -> Result:
    """Remove a text from the brain and its history, for good.

    With - the text is read from stdin, and stays out of your shell's history. It shows where the text is,
    asks, and then rewrites the files, the log, local/ and the brain's own git history. It exits 1 if some
    place in the brain still holds the text.
    """

    def preview(found: Redacted) -> None:
        echo("\n".join(_places(found)), err=True)
        confirm("Remove it? This cannot be undone.", yes)

    text = _from_stdin() if text == "-" else text
    result = brain.history.redact(text, before=preview)
    if not result.found:
        said = ["The text is not in this brain."]
        if len(text.strip().splitlines()) > 1:
            said.append("Its lines were searched as one text. If each is a secret, redact them one by one.")
    elif shared("dry_run"):
        said = _places(result)
    elif result.left:
        said = [f"Removed it, except from {', '.join(result.left)}. Take it out there yourself."]
    else:
        said = [f"Removed it from {count(len(result.files), 'file')} and {count(result.commits, 'commit')}."]
    return Result(result, [*said, *(f"- {line}" for line in result.remains)], NO if result.left else OK)


def _from_stdin() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Text", hide_input=True, err=True))
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise click.UsageError("The text on stdin is not UTF-8.") from None


def _places(found: Redacted) -> list[str]:
    more = [f"and {len(found.files) - LISTED} more"] if len(found.files) > LISTED else []
    rewritten = f", and {count(found.commits, 'commit')} will be rewritten" if found.commits else ""
    where = count(len(found.files), "file") if found.files else "git's objects"
    return [f"The text is in {where}{rewritten}.", *(f"  {name}" for name in found.files[:LISTED] + more)]


if __name__ == "__main__":
    main()
