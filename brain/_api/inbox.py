"""`brain.inbox`."""

from brain._api.namespace import Namespace


class Inbox(Namespace):
    pass
