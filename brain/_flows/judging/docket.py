"""The questions that are waiting, and the one way in which an answer takes effect."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from msgspec import Struct

from brain._flows.judging import extracting, guidelines, verdicts, wording
from brain._flows.judging.matter import Matter, Subject, Topic
from brain._judge.question import Answer
from brain._senses.errors import InputError
from brain._store import database
from brain._store.mind import Mind

# Episodes come last: there may be thousands, and they must not use up a pass before the rest.
TOPICS = (*guidelines.TOPICS, *verdicts.TOPICS, *wording.TOPICS, extracting.TOPIC)

_SCHEMA = """
CREATE TABLE IF NOT EXISTS answered (topic, id, PRIMARY KEY (topic, id)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS failures (question PRIMARY KEY, times) WITHOUT ROWID
"""


class StaleError(InputError):
    """The answer is to a question that is no longer asked."""


class Case(Struct, frozen=True):
    topic: Topic
    subject: Subject
    matter: Matter


class _Answered(Struct, frozen=True):
    db: sqlite3.Connection
    topic: str

    def __contains__(self, id: object) -> bool:
        query = "SELECT 1 FROM answered WHERE topic = ? AND id = ?"
        return self.db.execute(query, (self.topic, id)).fetchone() is not None


class Docket(Struct, frozen=True):
    mind: Mind
    db: sqlite3.Connection

    def waiting(self, topics: Sequence[Topic] = TOPICS) -> Iterator[Case]:
        """Each question is made when its turn comes, from the state as it is then."""
        for topic in topics:
            for subject in topic.subjects(self.mind, _Answered(self.db, topic.name)):
                if matter := self._matter(topic, subject):
                    yield Case(topic, subject, matter)

    def find(self, prefix: str) -> Case:
        found = []
        for case in self.waiting():
            if (id := case.matter.question.id) == prefix:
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
        """All of the answer or none of it, and only if the question is still the same."""
        with self.mind.store.locked():
            with self.mind.acting_as(judge), self.mind.transaction():
                fresh = self._matter(case.topic, case.subject)
                if fresh is None or fresh.question.id != case.matter.question.id:
                    raise StaleError("The evidence changed while the question was being answered.")
                fresh.apply(answer)
            if not self.mind.dry:
                rows = [(case.topic.name, id) for id in case.subject]
                self.db.executemany("REPLACE INTO answered VALUES (?, ?)", rows)

    def failures(self, case: Case) -> int:
        """How often a model has given this question an unusable answer."""
        query = "SELECT total(times) FROM failures WHERE question = ?"
        return int(self.db.execute(query, (case.matter.question.id,)).fetchone()[0])

    def note_failure(self, case: Case) -> None:
        self.db.execute(
            "REPLACE INTO failures VALUES (?, ?)", (case.matter.question.id, self.failures(case) + 1)
        )

    def _matter(self, topic: Topic, subject: Subject) -> Matter | None:
        answered = _Answered(self.db, topic.name)
        return None if all(id in answered for id in subject) else topic.matter(self.mind, subject)


def any_waiting(mind: Mind) -> bool:
    with opened(mind) as cases:
        return next(cases.waiting(), None) is not None


@contextmanager
def opened(mind: Mind) -> Iterator[Docket]:
    with closing(database.connect(mind.database("questions"), _SCHEMA)) as db:
        yield Docket(mind, db)
