"""`brain.habits`."""

from brain._api.namespace import Namespace


class Habits(Namespace):
    pass
