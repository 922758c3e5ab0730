"""What only the raw activity holds: commits, and the notes that no tick has kept yet."""

from brain._core.brain import OpenBrain
from brain._features.memory.episodes.search import Scope
from brain._features.memory.model import EPISODES
from brain._features.memory.recall import query
from brain._features.memory.recall.hits import Hit, excerpt
from brain._features.memory.recall.query import Question

_LATEST = 1_000


def answer(brain: OpenBrain, question: Question, scope: Scope) -> list[tuple[float, Hit]]:
    """Each commit or new note that bears on the question, with its strength, the strongest first."""
    if scope.labels or scope.known_at:
        return []
    scope = scope.during(question.period) if question.period else scope
    events = brain.activity.select(
        since=scope.since, until=scope.until, kinds=("commit", "note"), last=_LATEST
    )
    strengths = query.strengths(question, [event.text for event in events], None)
    least = 0.6 * max(strengths, default=0)
    found = [
        (strength, Hit(kind=event.kind, id=event.id, text=excerpt(event.text, question.terms), ts=event.ts))
        for strength, event in zip(strengths, events, strict=True)
        if strength > least and brain.store.get(EPISODES, event.id) is None
    ]
    return sorted(found, key=lambda pair: (pair[0], pair[1].ts), reverse=True)
