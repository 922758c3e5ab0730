"""`brain forget`."""

import click

from brain import Brain
from brain._senses.text import count
from cortex._command import Result, command


@command("forget", example="brain forget 7be2bd31e50d", dry_run=True)
@click.argument("ids", nargs=-1, required=True, metavar="EPISODE...")
def main(brain: Brain, ids: tuple[str, ...]) -> Result:
    """Remove episodes' text, and retire what came from it.

    `brain recall` cites each episode by its id.
    """
    result = brain.memory.forget(*ids)
    retired = f", and retired {count(len(result.statements), 'statement')}" if result.statements else ""
    done = f"Removed {count(len(result.episodes), 'episode')} from the files and the index{retired}."
    return Result(result, [done, "What remains:", *(f"- {line}" for line in result.remains)])


if __name__ == "__main__":
    main()
