"""The facts, past results and loops that bear on a piece of work, as quoted observations."""

import sqlite3
from collections.abc import Iterator

from brain._core.brain import OpenBrain
from brain._core.plugin import Line, Section
from brain._features.loops.model import LOOPS, REFERENCE
from brain._features.memory import model
from brain._features.memory.episodes import index, search
from brain._features.memory.episodes.ranking import Search
from brain._features.memory.episodes.search import Scope
from brain._features.memory.model import EPISODES
from brain._features.memory.recall.hits import day, excerpt
from brain._features.memory.recall.search import facts_at
from brain._features.memory.statements.timeline import normalised_text
from brain._senses.shell.safety import without_unsafe_advice
from brain._senses.text import quote
from brain._text.tokens import words

_MOST = {"statement": 4, "episode": 3, "loop": 3}
_CANDIDATES = 20
_TERMS = 32
_QUOTED = 300
_SHORT_TASK = 5  # Terms. One in common with so short a task is no chance, unless it is a common one.
# What any task may say, whatever it is about.
_GENERAL = frozenset(
    words("""
        add ask book buy call change check done email file find fix get give go look make need new next
        order pay please put result run send set task take tell update use want work write
        day today tomorrow week month year time up out one
    """)
)


def lines(brain: OpenBrain, task: str) -> list[Line]:
    """The few lines of each kind that share most with a task's text. Of equals, the later comes first."""
    topic = [word for word in dict.fromkeys(words(task[:2_000])) if word not in _GENERAL][:_TERMS]
    if not topic:
        return []
    with index.opened(brain) as db:
        rare = _rare(db, topic) if len(topic) <= _SHORT_TASK else set()
        found = [*_statements(brain), *_loops(brain), *_episodes(brain, db, topic)]
    scored: dict[str, tuple[int, Line]] = {}
    for text, line in found:
        if any(word[:3] in text.lower() for word in topic) or not text.isascii():  # Stemming is slower.
            shared = {*topic}.intersection(words(text))
            if (len(shared) > 1 or shared & rare) and without_unsafe_advice(text) == text:
                scored.setdefault(normalised_text(text), (len(shared), line))
    best = [line for _, line in sorted(scored.values(), key=lambda pair: (-pair[0], -pair[1].rank))]
    return [
        line for kind, most in _MOST.items() for line in [each for each in best if each.kind == kind][:most]
    ]


def _rare(db: sqlite3.Connection, topic: list[str]) -> set[str]:
    """The terms that are in no more than a twentieth of the episodes, or in a handful."""
    total = db.execute("SELECT count(*) FROM episodes").fetchone()[0]
    return {term for term in topic if search.frequency(db, term) <= max(total / 20, _CANDIDATES)}


def _statements(brain: OpenBrain) -> Iterator[tuple[str, Line]]:
    for each in model.current(brain):
        # An order that was only overheard waits for the user's approval, and must not get in this way.
        if each.confirmed or each.aspect != "directive":
            said = f"Known since {day(each.valid_at)}: {quote(each.text, _QUOTED)}"
            yield each.text, Line(Section.BACKGROUND, said, "statement", each.id, each.valid_at.timestamp())


def _loops(brain: OpenBrain) -> Iterator[tuple[str, Line]]:
    for loop in brain.store.everything(LOOPS):
        question, rank = quote(loop.question, 200), loop.renewed_at.timestamp()
        if loop.is_live:
            said = f"Open question {loop.id[:6]}: {question}"
            yield loop.question, Line(Section.BACKGROUND, said, "loop", loop.id, rank)
        elif loop.ended_at and loop.answer and loop.answer != REFERENCE:
            said = f"Answered on {day(loop.ended_at)}: {question} by {quote(loop.answer, _QUOTED)}"
            yield f"{loop.question} {loop.answer}", Line(Section.BACKGROUND, said, "loop", loop.id, rank)


def _episodes(brain: OpenBrain, db: sqlite3.Connection, topic: list[str]) -> Iterator[tuple[str, Line]]:
    """The best episodes, less prompts and those that no longer hold, and the notes that await a tick."""
    found = search.search(db, Search(terms=dict.fromkeys(topic, 1)), Scope(), _CANDIDATES)[:_CANDIDATES]
    facts = facts_at(brain, Scope(), brain.now()) if found else None
    texts = [
        (each.id, each.ts, each.body)
        for each in found
        if each.speaker != "user" and facts and facts.caveat(each) == ""
    ]
    notes = brain.activity.select(until=brain.clock(), kinds=["note"], last=_CANDIDATES)
    texts += [(each.id, each.ts, each.text) for each in notes if not brain.store.get(EPISODES, each.id)]
    for id, ts, whole in texts:
        text = excerpt(whole, topic, _QUOTED)
        said = f"From {day(ts)}: {quote(text, _QUOTED + 4)}"
        yield text, Line(Section.BACKGROUND, said, "episode", id, ts.timestamp())
