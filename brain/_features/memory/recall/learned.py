"""What recall finds outside memory: what the brain has learned, briefed or not, and the raw activity."""

from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._features.loops.model import LOOPS, Loop
from brain._features.memory.episodes.search import Scope
from brain._features.memory.model import EPISODES
from brain._features.memory.recall import query
from brain._features.memory.recall.hits import Hit, excerpt
from brain._features.memory.recall.query import Question
from brain._features.pathways.model import PATHWAYS, Pathway
from brain._features.recipes.model import RECIPES
from brain._senses.text import quote
from brain._text.tokens import words

_LATEST = 1_000  # Events.


def answer(brain: OpenBrain, question: Question) -> list[tuple[float, Hit]]:
    """Each item that bears on the question, with its strength. A word such as "lessons" lists that kind."""
    hits = _everything(brain)
    kinds = {kind for kind in {hit.kind for hit in hits} if {*words(kind)} <= {*question.terms}}
    asked_for = {word for kind in kinds for word in words(kind)}
    topic = tuple(word for word in question.topic if word not in asked_for)
    if kinds and not topic:
        return [(1, hit) for hit in hits if hit.kind in kinds]
    return query.strongest(query.strengths(question, [f"{hit.kind} {hit.text}" for hit in hits]), hits)


def in_activity(brain: OpenBrain, question: Question, scope: Scope) -> list[tuple[float, Hit]]:
    """Each commit, or note that no tick has kept yet, that bears on the question, with its strength."""
    if scope.labels or scope.known_at:
        return []
    scope = scope.during(question.period) if question.period else scope
    events = brain.activity.select(
        since=scope.since, until=scope.until, kinds=("commit", "note"), last=_LATEST
    )[::-1]
    strengths = query.strengths(replace(question, embedder=None), [event.text for event in events])
    return [
        (strength, Hit(kind=event.kind, id=event.id, text=excerpt(event.text, question.terms), ts=event.ts))
        for strength, event in query.strongest(strengths, events)
        if brain.store.get(EPISODES, event.id) is None
    ]


def _everything(brain: OpenBrain) -> list[Hit]:
    lines = sorted(
        (line for plugin in brain.plugins() for line in plugin.brief(brain)), key=lambda line: -line.rank
    )
    briefed = {line.id for line in lines}
    hits = [Hit(kind=line.kind, id=line.id, text=line.text) for line in lines]
    recipes = (each for each in brain.store.items(RECIPES) if each.id not in briefed)
    hits += [Hit(kind="recipe", id=each.id, text=each.text) for each in recipes]
    loops = brain.store.everything(LOOPS)
    hits += [_loop(loop) for loop in loops if loop.id not in briefed and (loop.is_live or loop.answer)]
    return hits + [
        _pathway(each) for each in brain.store.items(PATHWAYS) if not (each.id in briefed or each.lesson)
    ]


def _loop(loop: Loop) -> Hit:
    question = quote(loop.question, 200)
    text = (
        f"Open question: {question}"
        if loop.is_live
        else f"Answered: {question} by {quote(loop.answer or '', 200)}"
    )
    return Hit(kind="loop", id=loop.id, text=text)


def _pathway(pathway: Pathway) -> Hit:
    note = f": {quote(pathway.notes, 200)}" if pathway.notes else ""
    text = f"{pathway.id} ({pathway.weight:.2f}) worked {pathway.successes} times in {pathway.fires}{note}"
    return Hit(kind="pathway", id=pathway.id, text=text)
