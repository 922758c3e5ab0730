"""One clone can take a statement from an episode while another forgets it. The merge must not keep it."""

from brain._concepts.episodes import EPISODES, is_forgotten
from brain._concepts.statements import STATEMENTS
from brain._store import arrivals
from brain._store.mind import Mind
from brain._store.offer import Offer, Stage, Step


def _retire_orphans(mind: Mind) -> None:
    with (
        arrivals.unread(mind, STATEMENTS, "orphans-statements") as statements,
        arrivals.unread(mind, EPISODES, "orphans-episodes") as episodes,
    ):
        if statements or episodes:
            sources = {each.episode for each in mind.store.items(STATEMENTS)}
            if forgotten := {id for id in sources if is_forgotten(mind, id)}:
                from brain._concepts.statements import changes

                changes.forget(mind, forgotten)


OFFER = Offer(steps=(Step("orphans", Stage.SENSE, _retire_orphans),))
