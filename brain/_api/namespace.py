"""What `Brain` and its namespaces have in common."""

from brain._store.mind import Mind


class Namespace:
    def __init__(self, mind: Mind) -> None:
        self._opened = mind

    @property
    def _mind(self) -> Mind:
        """The brain as it is on disk now: other processes write between calls. Take it once in a call."""
        self._opened.expire()
        return self._opened
