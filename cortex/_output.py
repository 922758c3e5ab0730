"""The one place where commands write to stdout and stderr. No control character gets past it."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from brain._senses.text import visible, visible_all

if TYPE_CHECKING:
    pass


_STYLES = {"plain": 0, "bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33}
# Terminals ignore the leading zeros, which tell our own styles from colour codes in a brain's text.
_OURS = re.compile(r"(\x1b\[00(?:[0-2]|3[1-3])m)")


def styled(text: str, style: str) -> str:
    return text and f"\x1b[00{_STYLES[style]}m{text}\x1b[00{_STYLES['plain']}m"


def echo(text: str = "", *, err: bool = False, nl: bool = True) -> None:
    click.echo(_safe(text), err=err, nl=nl)


def ask(question: str, *, default: bool = False) -> None:
    """Go on only if the user says yes."""
    click.confirm(_safe(question), default=default, abort=True, err=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function that takes the work done and the work in all. The bar shows only on a terminal."""
    steps = 200
    with click.progressbar(length=steps, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:

        def progress(done: int, total: int) -> None:
            if total and (more := round(steps * done / total) - bar.pos) > 0:
                bar.update(more)

        yield progress


def as_json(data: Any) -> str:
    import msgspec

    plain = visible_all(msgspec.to_builtins(data, enc_hook=str))
    return msgspec.json.format(msgspec.json.encode(plain)).decode()


def _safe(text: str) -> str:
    return "".join(part if at % 2 else visible(part) for at, part in enumerate(_OURS.split(text)))


def warn(message: object) -> None:
    echo(styled("Warning: ", "yellow") + str(message), err=True)


def complain(message: str) -> None:
    echo(styled("Error: ", "red") + message, err=True)
