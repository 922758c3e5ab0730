"""`brain.board`."""

from __future__ import annotations

import builtins
import os
from typing import TYPE_CHECKING

from brain._api.namespace import Namespace
from brain._concepts import loops
from brain._concepts.board import TASKS, Task, acceptance, changes
from brain._flows.work import ending
from brain._senses.errors import warn

if TYPE_CHECKING:
    from brain._flows.work.governing import Turn


class Board(Namespace):
    def add(
        self,
        title: str,
        *,
        notes: str = "",
        priority: int = 0,
        loop: str | None = None,
        propose: bool = False,
    ) -> Task:
        """Add a task, accepted on this machine unless it is only proposed. Once done, it closes `loop`."""
        loop = loop and loops.follow(self._mind, loop).id
        return changes.add(
            self._mind, Task("", title, "proposed" if propose else "ready", notes, priority, loop=loop)
        )

    def get(self, id: str) -> Task:
        """One task, finished or not."""
        return self._mind.store.find(TASKS, id)

    def list(self, *, finished: bool = False) -> builtins.list[Task]:
        """The open tasks in their order, or the done and cancelled ones, latest first."""
        mind = self._mind
        if not finished:
            return changes.listed(mind)
        tasks = mind.store.items(TASKS, finished=True)
        return sorted(tasks, key=lambda task: task.ended_at or mind.now(), reverse=True)

    def is_accepted(self, id: str) -> bool:
        """Whether the task, as it now reads, may be run on this machine."""
        return acceptance.is_accepted(self._mind, self._mind.store.find(TASKS, id))

    def accept(self, id: str) -> Task:
        """Let the task, as it now reads, be run on this machine. This also ends its rest."""
        return changes.accept(self._mind, id)

    def start(self, id: str) -> Task:
        """Mark a task as being worked on, so that no run takes it."""
        return changes.start(self._mind, id)

    def done(self, id: str, result: str = "") -> Task:
        """End the task: one episode records it, and the loops that it answers close."""
        task = self._mind.store.find(TASKS, id)
        if task.id == os.environ.get("BRAIN_TASK"):  # Or an agent could get round its check.
            warn("The run decides on this task when you exit.")
            return task
        return ending.end(self._mind, id, "done", result)

    def cancel(self, id: str, reason: str = "") -> Task:
        """End a task without doing it."""
        return ending.end(self._mind, id, "cancelled", reason)

    def next(self) -> Turn:
        """Start the next task and give its prompt, unless a breaker forbids it."""
        from brain._flows.work.governing import next_turn

        return next_turn(self._mind)

    def fail(self, id: str, reason: str = "") -> Task:
        """Count a failed try, after which the task rests. A provider's "no credit" pauses work instead."""
        from brain._flows.work.governing import report_failure

        return report_failure(self._mind, id, reason)
