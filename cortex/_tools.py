"""The MCP tools. Each docstring is what the agent reads. None of them approves or confirms anything."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import click
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field

from brain import Brain, BrainError
from brain._features.loops.model import Loop
from brain._features.memory.model import SplitAspect, WholeAspect
from cortex._options import When

Date = Annotated[str, Field(description="Such as 2026-03-02, 2026-03-02T09:00Z, yesterday or 7d")]


class Claim(BaseModel):
    """One fact or preference. Directives, preferences, habits, beliefs, goals and tasks take a text alone."""

    text: str
    aspect: Literal[SplitAspect, WholeAspect] = "knowledge"
    subject: str = ""
    predicate: str = ""
    object: str = ""
    valid_at: Date = ""
    replaces: tuple[str, ...] = Field((), description="Ids of statements that this one corrects")


class ItemState(BaseModel):
    id: str
    state: str


class Ingested(BaseModel):
    episode: str
    outcome: Literal["added", "changed", "unchanged", "forgotten"]
    statements: list[ItemState]


class Hit(BaseModel):
    kind: str
    id: str
    text: str = Field(description="With the time it held, what came before, and its source")


class Hits(BaseModel):
    hits: list[Hit]


class Outcome(BaseModel):
    id: str
    weight: float
    successes: int
    failures: int


class Advice(BaseModel):
    advice: list[str]


class Question(ItemState):
    question: str
    evidence: list[str]
    answer: str | None


class Questions(BaseModel):
    loops: list[Question]


class Briefing(BaseModel):
    text: str


class Tools:
    def __init__(self, root: Path) -> None:
        self._root = root

    def memory_ingest(
        self,
        text: str,
        source: str = "",
        labels: tuple[str, ...] = (),
        at: Date = "",
        statements: tuple[Claim, ...] = (),
    ) -> Ingested:
        """Keep a text for later, whole. `statements` are the facts and preferences in it, if any.

        They are recorded as yours, and unconfirmed. One that the user rejected stays rejected.
        """
        with self._brain() as brain:
            episode = {"text": text, "source": source, "labels": labels, "ts": _time(at), "speaker": "agent"}
            kept, recorded = brain.memory.add(episode, map(_by_agent, statements))
        statuses = [ItemState(id=each.id, state=each.state) for each in recorded]
        return Ingested(episode=kept.id, outcome=kept.outcome, statements=statuses)

    def memory_search(
        self,
        query: str,
        limit: int | None = None,
        labels: tuple[str, ...] = (),
        as_of: Date = "",
        known_at: Date = "",
    ) -> Hits:
        """Search facts, past notes and conversations, and lessons. An episode's id gives its whole text.

        Ask in plain words about a subject, a name, two names or a period. `as_of` asks what was true then,
        and `known_at` what was believed then.
        """
        with self._brain() as brain:
            then, known = _time(as_of, end_of_day=True), _time(known_at, end_of_day=True)
            hits = brain.memory.recall(query, limit, labels=labels, as_of=then, known_at=known)
        return Hits(hits=[Hit(kind=hit.kind, id=hit.id, text=str(hit).removeprefix("- ")) for hit in hits])

    def record_outcome(self, id: str, ok: bool, note: str = "") -> Outcome:
        """Record that a behaviour worked or failed. Reuse its id, or start one with habit: or skill:."""
        with self._brain() as brain:
            return Outcome.model_validate(brain.record(id, ok, note), from_attributes=True)

    def check_command(self, command: str, cwd: str = "") -> Advice:
        """Ask whether a shell command repeats a known mistake. It is not run. No advice: none is known."""
        with self._brain() as brain:
            return Advice(advice=[each.text for each in brain.check(command, cwd=cwd or None)])

    def open_loop(self, question: str) -> Question:
        """Keep a question that you cannot answer yet. Later activity is watched for its answer."""
        with self._brain() as brain:
            loops = brain.loops
            loop = loops.open(question)
            return _question(loops.get(loop.merged_into) if loop.merged_into else loop)

    def list_loops(self, finished: bool = False) -> Questions:
        """List the open questions with the evidence so far, or else the finished ones."""
        with self._brain() as brain:
            return Questions(loops=[_question(loop) for loop in brain.loops.list(finished=finished)[-50:]])

    def get_briefing(self, task: str = "") -> Briefing:
        """The user's instructions, and what has gone wrong here before. What bears on `task` leads."""
        with self._brain() as brain:
            return Briefing(text=brain.context(task).text)

    @contextmanager
    def _brain(self) -> Iterator[Brain]:
        """Open the brain for one call, as the agent, and turn its errors into `ToolError`.

        Calls run in threads, so each has a brain of its own. The SDK hides any other error.
        """
        try:
            brain = Brain.open(self._root)
            with brain.as_agent():
                yield brain
        except (BrainError, OSError, click.BadParameter) as error:
            raise ToolError(str(error)) from None


def _time(date: str, *, end_of_day: bool = False) -> datetime | None:
    return When(end_of_day=end_of_day).convert(date, None, None) if date else None


def _by_agent(claim: Claim) -> dict[str, object]:
    return claim.model_dump() | {"valid_at": _time(claim.valid_at), "asserted_by": "agent"}


def _question(loop: Loop) -> Question:
    evidence = [match.quote for match in loop.matches]
    return Question(
        id=loop.id, state=loop.state, question=loop.question, evidence=evidence, answer=loop.answer
    )
