"""What the brain has learned, whether or not the briefing had room for it."""

from typing import TYPE_CHECKING

from brain._core.brain import OpenBrain
from brain._features.loops.model import LOOPS, Loop
from brain._features.memory.recall import query
from brain._features.memory.recall.hits import Hit
from brain._features.memory.recall.query import Question
from brain._features.pathways.model import PATHWAYS, Pathway
from brain._features.recipes.model import RECIPES
from brain._senses.text import quote
from brain._text.tokens import words

if TYPE_CHECKING:
    from brain._text.vectors import Embedder


def answer(brain: OpenBrain, question: Question, embedder: "Embedder | None") -> list[tuple[float, Hit]]:
    """Each item that bears on the question, with its strength. A word such as "lessons" lists that kind."""
    hits = _everything(brain)
    kinds = {kind for kind in {hit.kind for hit in hits} if {*words(kind)} <= {*question.terms}}
    asked_for = {word for kind in kinds for word in words(kind)}
    topic = tuple(word for word in question.topic if word not in asked_for)
    if kinds and not topic:
        return [(1, hit) for hit in hits if hit.kind in kinds]
    strengths = query.strengths(question, [f"{hit.kind} {hit.text}" for hit in hits], embedder)
    least = 0.6 * max(strengths, default=0)
    return sorted(
        (pair for pair in zip(strengths, hits, strict=True) if pair[0] > least), key=lambda p: -p[0]
    )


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
