"""`brain.insights`."""

from brain._api.namespace import Namespace


class Insights(Namespace):
    pass
