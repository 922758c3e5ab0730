"""`brain.runs`."""

from brain._api.namespace import Namespace


class Runs(Namespace):
    pass
