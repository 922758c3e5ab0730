"""Commands under one word, such as `brain loops`."""

from collections.abc import Callable
from itertools import takewhile
from typing import Any

import click

from cortex._command import Command, brief_usage, common_flags, epilog


class Group(click.Group):
    """A group of commands that runs its `list` when no subcommand is named."""

    command_class = Command

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.invoke_without_command, self.no_args_is_help = True, False
        self.params += common_flags()

    def add_command(self, cmd: click.Command, name: str | None = None) -> None:
        super().add_command(cmd, name)
        examples = [each.example for each in self.commands.values() if isinstance(each, Command)]
        self.epilog = epilog("\n".join(example.partition("\n")[0] for example in examples[:3]))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parse the arguments, taking a flag that only `list` has, such as --finished, to mean `list`."""
        of_list = _flags(self.commands["list"]) - _flags(self)
        leading = takewhile(lambda word: word not in self.commands, args)
        if any(word.partition("=")[0] in of_list for word in leading):
            args = ["list", *args]
        with brief_usage(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        with brief_usage(ctx):
            super().invoke(ctx)
        if not ctx.invoked_subcommand:
            with self.commands["list"].make_context("list", [], parent=ctx) as listing:
                listing.command.invoke(listing)


def group(name: str) -> Callable[[Callable[..., None]], Group]:
    return click.group(name, cls=Group)


def _flags(command: click.Command) -> set[str]:
    return {name for each in command.params for name in each.opts}
