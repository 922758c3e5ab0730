"""`brain.hosts`."""

from brain._api.namespace import Namespace


class Hosts(Namespace):
    pass
