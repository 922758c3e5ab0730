"""What every command shares: the common flags, opening the brain, and showing a result or an error."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import click

from brain._senses.errors import BrainWarning
from cortex._output import as_json, complain, echo, warn

if TYPE_CHECKING:
    from brain import Brain

OK, NO, USAGE, FAILED = 0, 1, 2, 3


class Result(NamedTuple):
    """What a command returns: `data` for --json, `text` for a person, and its exit status."""

    data: Any
    text: str | Iterable[str] = ""
    status: int = OK


def shared(name: str) -> Any:
    """The value of a common flag, whether it stood before the command's name or after it."""
    return click.get_current_context().meta.get(f"cortex.{name}")


def named_brain() -> str | None:
    """The path that --brain or --global names, if either was given."""
    from brain._senses.find import personal_brain

    if shared("personal") and shared("brain"):
        raise click.UsageError("--brain and --global each name a brain. Give one of them.")
    return personal_brain() if shared("personal") else shared("brain")


def open_brain() -> "Brain":
    from brain import Brain

    return Brain.open(named_brain())


class _BriefUsageError(click.UsageError):
    """A usage error that is shown in two lines, like any other error. Click's own takes four or more."""

    def show(self, file: IO[Any] | None = None) -> None:
        complain(" ".join(self.message.split()))
        if self.ctx:
            echo(f"See `{self.ctx.command_path} --help`.", err=True)


@contextmanager
def brief_usage(ctx: click.Context) -> Iterator[None]:
    """Shorten any usage error that the block raises."""
    try:
        yield
    except click.UsageError as error:
        raise _BriefUsageError(error.format_message(), error.ctx or ctx) from None


class Command(click.Command):
    """A click command with the common flags, which prints its result and explains errors.

    The callback takes the open brain first, unless `opens` is false, and returns a `Result`. With
    `free_text`, an argument may look like a flag, as a note, a query or a negative number can.
    """

    def __init__(
        self,
        *args: Any,
        example: str,
        dry_run: bool = False,
        free_text: bool = False,
        opens: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        self.epilog = epilog(example)
        if free_text:  # Without -h, or "-rf hit the cache" would ask for help.
            self.context_settings.update(ignore_unknown_options=True, help_option_names=["--help"])
        self.example, self.opens, self.writes = example, opens, dry_run
        if dry_run:
            self.params.append(
                _flag("--dry-run", "dry_run", help="Show what would change, and change nothing.")
            )
        self.params += common_flags()

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with brief_usage(ctx):
            return super().parse_args(ctx, ["--help"] if args == ["-h"] else args)

    def invoke(self, ctx: click.Context) -> None:
        warned: list[str] = []

        def show_warning(message: object, *_: object) -> None:
            if str(message) not in warned:
                warned.append(str(message))
                warn(message)

        with warnings.catch_warnings(), brief_usage(ctx):
            warnings.simplefilter("always", BrainWarning)
            warnings.showwarning = show_warning  # type: ignore[assignment]
            try:
                ctx.exit(self._run(ctx))
            except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
                raise
            except KeyboardInterrupt:
                ctx.exit(130)
            except Exception as error:
                from cortex._errors import explain

                ctx.exit(USAGE if explain(error, warned) else FAILED)

    def _run(self, ctx: click.Context) -> int:
        assert self.callback
        brain = open_brain() if self.opens else None
        with brain.dry_run() if brain and shared("dry_run") else nullcontext():
            result: Result = self.callback(*([brain] if brain else []), **ctx.params)
            self._print(_rendered(result))
        if shared("dry_run"):
            echo("Dry run: nothing was changed.", err=True)
        return result.status

    def _print(self, output: str) -> None:
        """Print the result.

        If that fails after a command that writes, only warn: the work is done, and an error would make a
        caller do it twice.
        """
        try:
            if output:
                echo(output)
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python tries again at exit.
            if isinstance(error, BrokenPipeError):
                return
            if not self.writes:
                raise
            warn(f"That is done, but its result could not be printed: {error.strerror}.")


def command(name: str, **options: Any) -> Callable[[Callable[..., Result]], click.Command]:
    return click.command(name, cls=Command, **options)


def epilog(example: str) -> str:
    return "\b\nExample:" + "".join(f"\n  {line}" for line in example.splitlines())


def _rendered(result: Result) -> str:
    if shared("json"):
        return as_json(result.data)
    text = result.text if isinstance(result.text, str) else "\n".join(result.text)
    return text.removesuffix("\n")


def common_flags() -> list[click.Parameter]:
    return [
        _flag("--json", "json", help="Print the result as JSON."),
        _flag("--brain", "brain", is_flag=False, metavar="PATH", help="Use the brain at PATH."),
        _flag("--global", "personal", help="Use your personal brain."),
    ]


def _flag(*names: str, is_flag: bool = True, **options: Any) -> click.Option:
    def keep(ctx: click.Context, parameter: click.Parameter, value: object) -> None:
        if value:
            ctx.meta[f"cortex.{parameter.name}"] = value

    return click.Option(names, is_flag=is_flag, expose_value=False, callback=keep, **options)
