"""What `Brain` and its namespaces have in common."""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import wraps
from types import FunctionType
from typing import Any

from brain._flows.opening import recovering
from brain._senses import files
from brain._senses.errors import InputError
from brain._store.mind import Mind


class Namespace:
    """Each public method checks its times, reads the brain as it is now, and clears away a damaged index."""

    def __init__(self, mind: Mind) -> None:
        self._mind = mind

    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            if isinstance(member, FunctionType) and not name.startswith("_"):
                setattr(cls, name, _guarded(member))


def several(values: str | Iterable[str]) -> tuple[str, ...]:
    """One string is one value, and not its letters."""
    return (values,) if isinstance(values, str) else tuple(values)


def _guarded(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(self: Namespace, /, *args: Any, **kwargs: Any) -> Any:
        if any(isinstance(each, datetime) and not each.tzinfo for each in (*args, *kwargs.values())):
            raise InputError(f"A time given to {method.__name__}() needs a time zone.")
        self._mind.expire()  # Other processes write between calls.
        files.refuse_links(self._mind.root)  # So does `git pull`.
        with recovering(self._mind):
            return method(self, *args, **kwargs)

    return call
