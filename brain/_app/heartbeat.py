"""The one line of an agent's periodic routine."""

from msgspec import Struct

from brain._app import changes, tick
from brain._app.changes import Change
from brain._app.questions import any_waiting
from brain._core.brain import OpenBrain
from brain._features.pathways.model import BY_JOB, PATHWAYS
from brain._store.mutation import Mutation

# An agent must not read these until the user has made them an active guideline.
_NOT_YET_APPROVED = ("statement", "guideline", "contradiction")

SELF_CHECK = {
    "Did I make a mistake?": 'brain record ID false "what went wrong"',
    "Did something work well?": 'brain record ID true "what worked"',
    "Is there a new pattern?": 'brain record habit:NAME true "what I noticed"',
    "Is there an open question?": 'brain loops open "the question"',
    "Does a weight need adjusting?": 'brain adjust ID WEIGHT "why"',
}


class Heartbeat(Struct, frozen=True):
    """What a heartbeat reports to the agent."""

    changes: list[Change]  # Since the last heartbeat, whichever tick made them.
    pathways: list[str]  # The ids in use, the latest first.
    self_check: dict[str, str]  # Each question, and the command that answers it.
    questions_waiting: bool  # Whether `brain ask` has any.
    errors: list[str]


class _LastBeat(Struct):
    seq: int | None = None


def heartbeat(brain: OpenBrain) -> Heartbeat:
    """Tick, and report what has changed since the last heartbeat."""
    seen = brain.local.read("heartbeat", _LastBeat).seq
    if seen is None:
        seen = brain.store.index().last_seq()
    errors = tick.tick(brain).errors
    logged = brain.store.mutations(after=seen)
    brain.local.write("heartbeat", _LastBeat(logged[-1].seq if logged else seen))
    pathways = [each for each in brain.store.items(PATHWAYS) if not each.lesson]
    pathways.sort(key=lambda each: -each.last_fired.timestamp() if each.last_fired else 0)
    return Heartbeat(
        _news(brain, logged), [each.id for each in pathways], SELF_CHECK, any_waiting(brain), errors
    )


def _news(brain: OpenBrain, logged: list[Mutation]) -> list[Change]:
    """The changes to show the agent: notable ones that it did not make itself, and failed jobs.

    Decay is only time passing, and a reflection repeats the rest.
    """
    relevant = (m for m in logged if (m.actor != "user" or m.guard) and m.type != "decay")
    news = [
        each
        for each in changes.notable_changes(brain, relevant)
        if each.kind not in (*_NOT_YET_APPROVED, "reflection")
    ]
    failed_jobs = {m.target: m for m in logged if m.actor == BY_JOB and "failures" in (m.add or {})}
    return news + changes.described(brain, failed_jobs.values())
