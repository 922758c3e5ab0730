"""Searching for insights, less the errors that a lesson already covers."""

from brain._concepts import insights
from brain._concepts.lessons import advice
from brain._store.mind import Mind
from brain._store.offer import Offer, Stage, Step


def search(mind: Mind, *, exact: bool = True) -> None:
    from brain._concepts.insights import searching

    explained = {id for lesson in advice.active(mind) for id in lesson.evidence}
    searching.search(mind, explained, exact=exact)


def _search_if_due(mind: Mind) -> None:
    if insights.is_due(mind):
        search(mind, exact=False)


# After the lessons are learned, and before tasks are raised.
OFFER = Offer(steps=(Step("insights", Stage.LINK, _search_if_due),))
