"""`brain.memory`."""

from brain._api.namespace import Namespace


class Memory(Namespace):
    pass
