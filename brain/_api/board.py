"""`brain.board`."""

from __future__ import annotations

import builtins
import os
from datetime import datetime
from typing import TYPE_CHECKING

from brain._api.namespace import Namespace
from brain._features.loops import changes
from brain._senses.errors import warn
from brain._work import board, endings
from brain._work.model import TASKS, Task

if TYPE_CHECKING:
    from brain._work.governor import Turn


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
        loop = loop and changes.follow(self._brain, loop).id
        return board.add(
            self._brain, Task("", title, "proposed" if propose else "ready", notes, priority, loop=loop)
        )

    def get(self, id: str) -> Task:
        """One task, finished or not."""
        return self._brain.store.find(TASKS, id)

    def list(self, *, finished: bool = False) -> builtins.list[Task]:
        """The open tasks in their order, or the done and cancelled ones, latest first."""
        brain = self._brain
        if not finished:
            return board.listed(brain)
        tasks = brain.store.items(TASKS, finished=True)
        return sorted(tasks, key=lambda task: task.ended_at or brain.now(), reverse=True)

    def is_accepted(self, id: str) -> bool:
        """Whether the task, as it now reads, may be run on this machine."""
        return board.is_accepted(self._brain, self._brain.store.find(TASKS, id))

    def accept(self, id: str) -> Task:
        """Let the task, as it now reads, be run on this machine. This also ends its rest or wait."""
        return board.accept(self._brain, id)

    def start(self, id: str) -> Task:
        """Mark a task as being worked on, so that no run takes it."""
        return board.start(self._brain, id)

    def wait(self, id: str, question: str = "", *, person: str = "", until: datetime | None = None) -> Task:
        """Set a task aside for a person or until a time. Its question goes to the inbox."""
        return board.wait(self._brain, id, question, person, until)

    def done(self, id: str, result: str = "") -> Task:
        """End the task: one episode records it, and the loops that it answers close."""
        task = self._brain.store.find(TASKS, id)
        if task.id == os.environ.get("BRAIN_TASK"):  # Or an agent could get round its check.
            warn("The run decides on this task when you exit.")
            return task
        return endings.end(self._brain, id, "done", result)

    def cancel(self, id: str, reason: str = "") -> Task:
        """End a task without doing it."""
        return endings.end(self._brain, id, "cancelled", reason)

    def next(self) -> Turn:
        """Start the next task and give its prompt, unless a breaker forbids it."""
        from brain._app.briefing import text_for
        from brain._work.governor import next_turn

        return next_turn(self._brain, text_for)

    def fail(self, id: str, reason: str = "") -> Task:
        """Count a failed try, after which the task rests. A provider's "no credit" pauses work instead."""
        from brain._work.governor import report_failure

        return report_failure(self._brain, id, reason)
