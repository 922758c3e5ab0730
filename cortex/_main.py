"""`brain`: finds the command's module and imports nothing else."""

import atexit
import gc
import os
import sys
from importlib import import_module

import click

from cortex._command import brief_usage, common_flags

# What a person wants to do: the commands that `brain --help` lists for it, and the rest.
HEADINGS = {
    "Get started": ("demo setup doctor", "projects init install uninstall import help"),
    "See what it is worth": ("status report why", "context log insights"),
    "Decide what the agent is told": ("inbox guidelines lessons", "recipes habits check export"),
    "Remember and find out": ("remember recall loops", "note statements forget"),
    "Learn from outcomes": ("record review reflect prune", "tick heartbeat exec adjust"),
    "Put an agent to work": ("", "board pulse run reflex ask answer mcp"),
    "Share and mend the brain": ("", "sync undo verify rebuild redact"),
}


def listed(everything: bool) -> dict[str, list[str]]:
    """The commands' names under their headings."""
    names = {heading: f"{front} {rest if everything else ''}" for heading, (front, rest) in HEADINGS.items()}
    return {heading: each.split() for heading, each in names.items() if each.strip()}


class Commands(click.Group):
    """The `brain` group, which imports a command's module only when it is needed."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with brief_usage(ctx):
            return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in listed(everything=True).values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"cortex.{cmd_name}").main if cmd_name in self.list_commands(ctx) else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        with brief_usage(ctx):
            if args[0] not in names and not ctx.resilient_parsing:
                from difflib import get_close_matches

                near = get_close_matches(args[0], names, n=1)
                ctx.fail(f"No such command {args[0]!r}." + (f" Did you mean {near[0]!r}?" if near else ""))
            return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in listed(ctx.meta.get("cortex.all", False)).items():
            found = {name: import_module(f"cortex.{name}").main for name in names}
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{name:<10}", each.get_short_help_str(100)) for name, each in found.items()]
                )


@click.group(
    "brain",
    cls=Commands,
    params=common_flags(),
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="`brain help --all` lists every command, and `brain help NAME` explains one.",
)
@click.version_option(package_name="plainbrain")
@click.pass_context
def commands(ctx: click.Context) -> None:
    """Teach an AI agent your rules, your recipes and its own mistakes, once.

    New here? `brain demo` shows what it does. `brain setup` puts it to work.
    """
    if not ctx.invoked_subcommand:
        click.echo(ctx.get_help())


def main() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # Some daemons start their jobs with these closed.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    # Most commands live for a tenth of a second, and would spend a fifth of it collecting no garbage.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    commands(prog_name="brain")
