"""`brain answer`."""

import sys

import click

from brain import Brain, InputError
from brain._core.question import LONGEST_ANSWER
from cortex._command import Result, command
from cortex._show import change_lines


@command("answer", example="""brain answer 5be0 '{"verdict": "answer"}'""", dry_run=True)
@click.argument("id")
@click.argument("answer", metavar="[JSON]", default="-")
def main(brain: Brain, id: str, answer: str) -> Result:
    """Answer a question from `brain ask`.

    Without JSON, the answer is read from stdin. One that is malformed, stale or cites evidence that was not
    shown changes nothing. No answer approves anything.
    """
    changes = brain.questions.answer(id, _from_stdin() if answer == "-" else answer)
    return Result(changes, change_lines(changes) or "Answered. Nothing had to change.")


def _from_stdin() -> str:
    if sys.stdin.isatty():
        raise click.UsageError("Give the answer as JSON, in an argument or on stdin.")
    try:
        return sys.stdin.buffer.read(LONGEST_ANSWER + 1).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("The answer is not UTF-8 text. Save it as UTF-8.") from None


if __name__ == "__main__":
    main()
