"""Review of the reflexes: the notes of failed outcomes on `reflex:NAME` tune the script of that name."""

from brain._concepts.pathways import PATHWAYS
from brain._concepts.reflexes import TUNINGS
from brain._senses.errors import BrainError, warn
from brain._store.lock import BusyError
from brain._store.mind import Mind
from brain._store.mutation import Mutation
from brain._store.offer import Offer, Stage, Step

PREFIX = "reflex:"


def review(mind: Mind) -> None:
    heard = mind.local.read("feedback", dict[str, int])
    for _, id in mind.store.index().ids(PREFIX, PATHWAYS.name):
        if new := mind.store.mutations(collection=PATHWAYS.name, target=id, after=heard.get(id, 0)):
            try:
                _heed(mind, id.removeprefix(PREFIX), new)
            except BusyError:
                raise
            except BrainError as error:  # The feedback waits until the script is mended.
                warn(str(error))
                continue
            heard[id] = new[-1].seq
            mind.local.write("feedback", heard)


def _heed(mind: Mind, name: str, mutations: list[Mutation]) -> None:
    from brain._concepts.reflexes import scripts, tuning

    if (path := scripts.paths(mind).get(name)) is None:
        return
    # Going by the log, feedback that has had its tuning stays spent after an undo, and in a new clone.
    tunings = mind.store.mutations(collection=TUNINGS.name, target=name, type="tune")
    spent = tunings[-1].seq if tunings else 0
    feedback = [each for each in mutations if each.seq > spent and "failures" in (each.add or {})]
    if balance := sum(tuning.direction((each.set or {}).get("failureNote", "")) for each in feedback):
        tuning.step(mind, path, tuning.NOISY if balance > 0 else tuning.MISSED, once=feedback[-1].id)


OFFER = Offer(steps=(Step("tuning", Stage.REVIEW, review),))
