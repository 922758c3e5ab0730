"""`brain.loops`."""

from brain._api.namespace import Namespace


class Loops(Namespace):
    pass
