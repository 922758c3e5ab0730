"""`brain install`."""

from functools import partial

import click

from brain import Brain
from cortex._command import Result, command
from cortex._installing import carry_out, host_argument, user_option
from cortex._options import confirm, yes_option

MCP_HINT = "\nTo give the agent tools for searching memory and recording outcomes as well, add --mcp."


@command("install", example="brain install claude-code\nbrain install codex --mcp --dry-run", dry_run=True)
@host_argument
@click.option("--mcp", is_flag=True, help="Also register the MCP server, `brain mcp`.")
@click.option("--repair/--no-repair", default=None, help="Cure the shell and repair calls that would fail.")
@user_option
@click.option("--replace-brainmd", is_flag=True, help="OpenClaw: make brainmd's review.js lines call brain.")
@yes_option
def main(
    brain: Brain, host: str, mcp: bool, repair: bool | None, user: bool, replace_brainmd: bool, yes: bool
) -> Result:
    """Wire the brain into an agent, or print a line for cron.

    The agent is then briefed, watched and advised. Settings and hooks that are not ours stay as they are,
    and nothing goes into a file that git tracks. Safe to repeat. --dry-run shows each diff.
    """
    if repair:
        confirm("Let plainbrain set up the agent's shell, and rewrite calls that would fail?", yes)
    install = partial(
        brain.hosts.install, host, mcp=mcp, user=user, replace_brainmd=replace_brainmd, repair=repair
    )
    closing = "Installed. After a session, `brain doctor` shows whether it is working."
    return carry_out(brain, install, yes, closing + ("" if mcp else MCP_HINT))


if __name__ == "__main__":
    main()
