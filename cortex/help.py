"""`brain help`."""

import click

from cortex._command import Result, command
from cortex._main import commands, listed


@command("help", example="brain help --all\nbrain help loops open", opens=False)
@click.argument("names", nargs=-1, metavar="[COMMAND]...")
@click.option("--all", "everything", is_flag=True, help="List every command.")
def main(names: tuple[str, ...], everything: bool) -> Result:
    """List the commands, or explain one."""
    ctx = click.Context(commands, info_name="brain", **commands.context_settings)
    ctx.meta["cortex.all"] = everything
    for name in names:
        found = ctx.command.get_command(ctx, name) if isinstance(ctx.command, click.Group) else None
        if not found:
            raise click.UsageError(f"`{ctx.command_path}` has no command {name!r}.")
        ctx = click.Context(found, ctx, name)
    return Result({"text": ctx.get_help(), "commands": listed(everything)}, ctx.get_help())


if __name__ == "__main__":
    main()
