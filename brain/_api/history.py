"""`brain.history`."""

from brain._api.namespace import Namespace


class History(Namespace):
    pass
