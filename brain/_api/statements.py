"""`brain.statements`."""

from brain._api.namespace import Namespace


class Statements(Namespace):
    pass
