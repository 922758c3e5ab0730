"""`brain.questions`."""

import builtins
from collections.abc import Mapping
from itertools import islice
from typing import Any

import msgspec
from msgspec import Struct

from brain._api.namespace import Namespace
from brain._app import questions
from brain._app.changes import Change, notable_changes
from brain._app.plugins import plugins
from brain._app.tick import write_derived
from brain._core.question import Question
from brain._features.guidelines.plugin import draft_if_due
from brain._senses.errors import InputError

_TOPICS = questions.topics_of(plugins())
KINDS = tuple(topic.name for topic in _TOPICS)


class Asked(Struct, frozen=True):
    """A question that waits for a judge."""

    id: str
    kind: str
    task: str
    evidence: list[str]  # An answer cites these by number, from 1.
    schema: dict[str, Any]
    by_rules: dict[str, Any]  # The answer that stands until a judge gives another.


class Questions(Namespace):
    def list(self, *, kind: str | None = None, limit: int | None = None) -> builtins.list[Asked]:
        """The waiting questions, those that matter most first."""
        if kind not in (None, *KINDS):
            raise InputError(f"The kinds of question are {', '.join(KINDS)}.")
        if limit is not None and limit < 1:
            raise InputError("The limit must be at least 1.")
        with questions.opened(self._brain) as cases:
            waiting = cases.waiting([topic for topic in _TOPICS if kind in (None, topic.name)])
            return [_asked(case.open_question.question) for case in islice(waiting, limit)]

    def answer(self, id: str, answer: str | Mapping[str, Any]) -> builtins.list[Change]:
        """Apply an answer, as JSON or a dict. One that is malformed or stale raises, and changes nothing."""
        brain = self._brain
        reply = answer if isinstance(answer, str) else msgspec.json.encode(answer).decode()
        with brain.store.collect_mutations() as logged, questions.opened(brain) as cases:
            case = cases.find(id)
            cases.apply(case, case.open_question.question.read(reply), "agent")
            if case.topic.name in ("statements", "rewrite"):  # These bring statements, or set them free.
                draft_if_due(brain)
        write_derived(brain)
        return notable_changes(brain, logged)


def _asked(question: Question[Any]) -> Asked:
    by_rules = msgspec.to_builtins(question.by_rules)
    return Asked(question.id, question.kind, question.task, question.shown, question.schema, by_rules)
