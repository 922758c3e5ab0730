"""`brain.questions`."""

from brain._api.namespace import Namespace


class Questions(Namespace):
    pass
