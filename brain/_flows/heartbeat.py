"""The one line of an agent's periodic routine."""

from msgspec import Struct

from brain._concepts.pathways import BY_JOB, PATHWAYS
from brain._flows import changes, tick
from brain._flows.changes import Change
from brain._flows.judging.docket import any_waiting
from brain._store.mind import Mind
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
    changes: list[Change]  # Since the last heartbeat, whichever tick made them.
    pathways: list[str]  # The ids in use, the latest first.
    self_check: dict[str, str]  # Each question, and the command that answers it.
    questions_waiting: bool  # Whether `brain ask` has any.
    errors: list[str]


class _LastBeat(Struct):
    seq: int | None = None


def heartbeat(mind: Mind) -> Heartbeat:
    seen = mind.local.read("heartbeat", _LastBeat).seq
    if seen is None:
        seen = mind.store.index().last_seq()
    errors = tick.tick(mind).errors
    logged = mind.store.mutations(after=seen)
    mind.local.write("heartbeat", _LastBeat(logged[-1].seq if logged else seen))
    pathways = [each for each in mind.store.items(PATHWAYS) if not each.lesson]
    pathways.sort(key=lambda each: -each.last_fired.timestamp() if each.last_fired else 0)
    return Heartbeat(
        _news(mind, logged), [each.id for each in pathways], SELF_CHECK, any_waiting(mind), errors
    )


def _news(mind: Mind, logged: list[Mutation]) -> list[Change]:
    """The agent knows what it did itself. Decay is only time passing, and a reflection repeats the rest."""
    matters = (m for m in logged if (m.actor != "user" or m.guard) and m.type != "decay")
    news = [
        each for each in changes.news(mind, matters) if each.kind not in (*_NOT_YET_APPROVED, "reflection")
    ]
    failed_jobs = {m.target: m for m in logged if m.actor == BY_JOB and "failures" in (m.add or {})}
    return news + changes.described(mind, failed_jobs.values())
