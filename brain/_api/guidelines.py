"""`brain.guidelines`."""

from brain._api.namespace import Namespace


class Guidelines(Namespace):
    pass
