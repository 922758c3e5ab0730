"""The questions that wait for a judge: listing them, applying an answer, and asking the user's model."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._core.plugin import Plugin
from brain._core.question import Answer, OpenQuestion, Subject, Topic
from brain._features.guidelines import questions
from brain._features.guidelines.plugin import draft_if_due
from brain._judge.chain import JudgeChain, NoJudgeLeftError
from brain._judge.choice import Judges
from brain._judge.errors import BadReplyError
from brain._senses.errors import InputError, warn
from brain._store import database

_SCHEMA = """
CREATE TABLE IF NOT EXISTS answered (topic, id, PRIMARY KEY (topic, id)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS failures (question PRIMARY KEY, times) WITHOUT ROWID
"""

MOST_FAILURES = 2  # After these, a question is left to the calling agent.


class StaleError(InputError):
    """The answer is to a question that is no longer asked."""


class Case(Struct, frozen=True):
    """An open question, with the topic and the subject that raised it."""

    topic: Topic
    subject: Subject
    open_question: OpenQuestion


class _Answered(Struct, frozen=True):
    db: sqlite3.Connection
    topic: str

    def __contains__(self, id: object) -> bool:
        query = "SELECT 1 FROM answered WHERE topic = ? AND id = ?"
        return self.db.execute(query, (self.topic, id)).fetchone() is not None


class QuestionQueue(Struct, frozen=True):
    """The waiting questions. Only which were answered is stored: the rest is made from the state."""

    brain: OpenBrain
    db: sqlite3.Connection

    def waiting(self, topics: Sequence[Topic] = ()) -> Iterator[Case]:
        """The open questions on these topics, or on all. Each is made from the state when its turn comes."""
        for topic in topics or topics_of(self.brain.plugins()):
            for subject in topic.subjects(self.brain, _Answered(self.db, topic.name)):
                if open_question := self._open_question(topic, subject):
                    yield Case(topic, subject, open_question)

    def find(self, prefix: str) -> Case:
        found = []
        for case in self.waiting():
            if (id := case.open_question.question.id) == prefix:
                return case  # Thousands may be waiting behind it.
            if prefix and id.startswith(prefix):
                found.append(case)
        if len(found) > 1:
            raise InputError(f"{prefix!r} could mean {len(found)} questions. Give more of the id.")
        if not found:
            raise StaleError(
                f"No question {prefix[:40]!r} is waiting: it was answered, or its evidence has changed.\n"
                "`brain ask` shows the questions as they stand."
            )
        return found[0]

    def apply(self, case: Case, answer: Answer, judge: str) -> None:
        """Apply all of an answer or none of it, and only if the question is still the same."""
        with self.brain.store.locked():
            with self.brain.acting_as(judge), self.brain.transaction():
                fresh = self._open_question(case.topic, case.subject)
                if fresh is None or fresh.question.id != case.open_question.question.id:
                    raise StaleError("The evidence changed while the question was being answered.")
                fresh.apply(answer)
            if not self.brain.dry:
                rows = [(case.topic.name, id) for id in case.subject]
                self.db.executemany("REPLACE INTO answered VALUES (?, ?)", rows)

    def failures(self, case: Case) -> int:
        """How often a model has given this question an unusable answer."""
        query = "SELECT total(times) FROM failures WHERE question = ?"
        return int(self.db.execute(query, (case.open_question.question.id,)).fetchone()[0])

    def note_failure(self, case: Case) -> None:
        self.db.execute(
            "REPLACE INTO failures VALUES (?, ?)", (case.open_question.question.id, self.failures(case) + 1)
        )

    def _open_question(self, topic: Topic, subject: Subject) -> OpenQuestion | None:
        answered = _Answered(self.db, topic.name)
        return None if all(id in answered for id in subject) else topic.open_question(self.brain, subject)


def topics_of(plugins: Sequence[Plugin]) -> list[Topic]:
    """Every kind of question, in the order in which they are asked."""
    return sorted((topic for plugin in plugins for topic in plugin.topics()), key=lambda topic: topic.rank)


def any_waiting(brain: OpenBrain) -> bool:
    with opened(brain) as cases:
        return next(cases.waiting(), None) is not None


@contextmanager
def opened(brain: OpenBrain) -> Iterator[QuestionQueue]:
    with closing(database.connect(brain.database("questions"), _SCHEMA)) as db:
        yield QuestionQueue(brain, db)


def consult(brain: OpenBrain, judges: Judges, topics: Sequence[Topic] = ()) -> None:
    """Put the waiting questions to the user's judges, and apply the answers.

    Caps and pauses end a pass quietly: `status` shows them, and the questions keep.
    """
    chain, tried = JudgeChain(brain, judges), set[str]()
    with opened(brain) as cases, suppress(NoJudgeLeftError):
        if _ask_waiting(chain, cases, topics, tried):
            # Answers bring new statements, and set old ones free.
            draft_if_due(brain)
            _ask_waiting(chain, cases, questions.TOPICS, tried)


def _ask_waiting(chain: JudgeChain, cases: QuestionQueue, topics: Sequence[Topic], tried: set[str]) -> int:
    """Ask each waiting question that was not yet tried. Returns how many answers took effect."""
    applied = 0
    for case in cases.waiting(topics):
        question = case.open_question.question
        if question.id in tried or cases.failures(case) >= MOST_FAILURES:
            continue
        tried.add(question.id)
        try:
            answer, name = chain.ask(question)
            cases.apply(case, answer, f"judge:{name}")
            applied += 1
        except StaleError:
            continue  # It comes again with its new evidence.
        except (BadReplyError, InputError) as error:
            cases.note_failure(case)
            message = f"The judge's answer to {question.kind} question {question.id} changed nothing: {error}"
            warn(message)
    return applied
