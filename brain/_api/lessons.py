"""`brain.lessons`."""

from brain._api.namespace import Namespace


class Lessons(Namespace):
    pass
