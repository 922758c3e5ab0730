"""`brain.reflexes`."""

from brain._api.namespace import Namespace


class Reflexes(Namespace):
    pass
