"""`brain.board`."""

from brain._api.namespace import Namespace


class Board(Namespace):
    pass
