"""The reflexes' part of a tick: the notes of failed outcomes on `reflex:NAME` tune that script."""

from brain._core.brain import OpenBrain
from brain._core.plugin import Plugin, Stage, Step
from brain._features.pathways.model import PATHWAYS
from brain._features.reflexes.model import TUNINGS
from brain._senses.errors import BrainError, warn
from brain._store.lock import BusyError
from brain._store.mutation import Mutation

PREFIX = "reflex:"


def review(brain: OpenBrain) -> None:
    """Tune each reflex by the feedback that was recorded since the last review."""
    heard = brain.local.read("feedback", dict[str, int])
    for _, id in brain.store.index().ids(PREFIX, PATHWAYS.name):
        if new := brain.store.mutations(collection=PATHWAYS.name, target=id, after=heard.get(id, 0)):
            try:
                _apply_feedback(brain, id.removeprefix(PREFIX), new)
            except BusyError:
                raise
            except BrainError as error:  # The feedback waits until the script is mended.
                warn(str(error))
                continue
            heard[id] = new[-1].seq
            brain.local.write("feedback", heard)


def _apply_feedback(brain: OpenBrain, name: str, mutations: list[Mutation]) -> None:
    from brain._features.reflexes import scripts, tuning

    if (path := scripts.paths(brain).get(name)) is None:
        return
    # Going by the log, feedback that has had its tuning stays spent after an undo, and in a new clone.
    tunings = brain.store.mutations(collection=TUNINGS.name, target=name, type="tune")
    spent = tunings[-1].seq if tunings else 0
    feedback = [each for each in mutations if each.seq > spent and "failures" in (each.add or {})]
    if balance := sum(tuning.direction((each.set or {}).get("failureNote", "")) for each in feedback):
        tuning.step(brain, path, tuning.NOISY if balance > 0 else tuning.MISSED, once=feedback[-1].id)


def _write_scripts(brain: OpenBrain) -> None:
    if brain.store.items(TUNINGS):
        from brain._features.reflexes.tuning import sync_scripts

        sync_scripts(brain)


PLUGIN = Plugin(
    collections=(TUNINGS,), steps=(Step("tuning", Stage.REVIEW, review),), write_derived=_write_scripts
)
