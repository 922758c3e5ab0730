"""`brain.pulse`."""

from brain._api.namespace import Namespace


class Pulse(Namespace):
    pass
