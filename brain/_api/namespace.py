"""What `Brain` and its namespaces have in common."""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import wraps
from types import FunctionType
from typing import Any

from brain._core.brain import OpenBrain, recovering
from brain._senses import files
from brain._senses.errors import InputError


class Namespace:
    """The base of `Brain` and its namespaces.

    Each public method checks its times, reads the brain as it is now, and clears away a damaged index.
    """

    def __init__(self, brain: OpenBrain) -> None:
        self._brain = brain

    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            if isinstance(member, FunctionType) and not name.startswith("_"):
                setattr(cls, name, _guarded(member))


def several(values: str | Iterable[str]) -> tuple[str, ...]:
    """A string or an iterable of strings as a tuple. One string is one value, and not its letters."""
    return (values,) if isinstance(values, str) else tuple(values)


def _guarded(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(self: Namespace, /, *args: Any, **kwargs: Any) -> Any:
        if any(isinstance(each, datetime) and not each.tzinfo for each in (*args, *kwargs.values())):
            raise InputError(f"A time given to {method.__name__}() needs a time zone.")
        self._brain.expire()  # Other processes write between calls.
        files.refuse_links(self._brain.root)  # So does `git pull`.
        with recovering(self._brain):
            return method(self, *args, **kwargs)

    return call
