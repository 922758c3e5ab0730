"""What `Brain` and its namespaces have in common."""

from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any

from brain._flows.opening import recovering
from brain._store.mind import Mind


class Namespace:
    """Each public method starts from the brain as it is on disk, and clears away a damaged index."""

    def __init__(self, mind: Mind) -> None:
        self._mind = mind

    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            if isinstance(member, FunctionType) and not name.startswith("_"):
                setattr(cls, name, _afresh(member))


def _afresh(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(self: Namespace, /, *args: Any, **kwargs: Any) -> Any:
        self._mind.expire()  # Other processes write between calls.
        with recovering(self._mind):
            return method(self, *args, **kwargs)

    return call
