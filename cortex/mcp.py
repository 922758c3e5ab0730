"""`brain mcp`."""

from importlib.util import find_spec

import click

from brain import Brain, BrainError
from cortex._command import Result, command


@command("mcp", example="brain install claude-code --mcp\nclaude mcp add brain -- brain mcp")
@click.option(
    "--briefing/--no-briefing",
    default=None,
    help="Whether the server's instructions carry the briefing. They do unless hooks are installed.",
)
def main(brain: Brain, briefing: bool | None) -> Result:
    """Serve the brain to an agent over MCP, on stdio."""
    if find_spec("mcp") is None:
        raise BrainError("The MCP server needs an extra. Install plainbrain[mcp].")
    from cortex._server import server

    server(brain.path, briefing=briefing).run()
    return Result(None)


if __name__ == "__main__":
    main()
