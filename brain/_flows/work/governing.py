"""Handing out tasks within the breakers, alike for `brain run` and for an agent's own loop.

The session is saved at every move, so a process that is killed takes none of its counts with it.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta

from msgspec import Struct

from brain._concepts.board import TASKS, Task, acceptance, changes
from brain._concepts.breakers import RunSettings
from brain._concepts.breakers.session import NOTE, Hand, Session, Stop, tripped
from brain._flows import reflecting
from brain._flows.offered.tasks import record_endings
from brain._flows.work import credit, ending, planning, prompting
from brain._judge.trouble import says_no_credit
from brain._senses.text import count
from brain._store import lock
from brain._store.mind import Mind

BUSY = Stop("busy", "another run is live")


class Turn(Struct, frozen=True):
    """A task with its prompt, or else why there is none."""

    task: Task | None = None
    prompt: str = ""
    stop: Stop | None = None


class Governor:
    def __init__(self, mind: Mind, *, by_run: bool) -> None:
        self.mind, self.by_run = mind, by_run
        self.settings = mind.settings(RunSettings)
        self.session = mind.local.read(NOTE, Session)

    def collect(self) -> Stop | None:
        """Count the last task's result, reflect if its round is over, and say what forbids another."""
        record_endings(self.mind)
        if waiting := self._take_back():
            return waiting
        session, now = self.session, self.mind.now()
        ready = {task.id for task in changes.runnable(self.mind)}
        session.batch = [id for id in session.batch if id in ready]
        if session.is_over(self.settings, now):
            self.session = Session()
        else:
            session.stop = session.stop or tripped(session, self.settings, now, more_work=bool(ready))
        round_is_over = session.results and (session.stop or not session.batch)
        if round_is_over:
            session.results = []
        self._save()
        if round_is_over:
            reflecting.reflect(self.mind)
        return self.session.stop

    def next_turn(self) -> Turn:
        """Start the next task of this round, or of a new one. Call `collect` first."""
        with self.mind.store.locked():  # So that the text which is run is the text which was accepted.
            if not (batch := self.batch()):
                self.reset()
                return Turn(stop=idle(self.mind))
            session, now, task = self.session, self.mind.now(), batch[0]
            if not (session.batch or session.results):
                session.rounds, session.round_starts = session.rounds + 1, [*session.round_starts[-1:], now]
            session.batch, session.touched_at = [each.id for each in batch[1:]], now
            due = now + timedelta(minutes=self.settings.task_minutes)
            session.hand = Hand(task.id, task.failures, due, self.by_run)
            prompt = self.prompt(task)
            self._save()
            return Turn(changes.start(self.mind, task.id), prompt)

    def batch(self) -> list[Task]:
        ready = {task.id: task for task in changes.runnable(self.mind)}
        return [ready[id] for id in self.session.batch if id in ready] or planning.plan(self.mind)

    def prompt(self, task: Task) -> str:
        since = min(self.session.round_starts, default=self.mind.now())
        return prompting.prompt(self.mind, task, since=since, by_run=self.by_run)

    def reset(self) -> None:
        self.session = Session(hand=self.session.hand)
        self._save()

    def _take_back(self) -> Stop | None:
        hand, self.session.hand = self.session.hand, None
        if hand is None or (task := self.mind.store.get(TASKS, hand.task)) is None:
            return None
        if task.state == "active" and task.failures == hand.failures:
            if not hand.by_run and self.mind.now() < hand.due:
                self.session.hand = hand
                return Stop("busy", f"task {task.id} awaits `board done` or `board fail`", hand.due)
            # A task that brings its run down must rest like any other that fails.
            why = "its run was killed" if hand.by_run else "no result came in time"
            task = ending.fail(self.mind, task.id, why)
        if task.state == "done" or task.failures > hand.failures:
            self.session.count(ok=task.state == "done")
        else:
            self.session.batch.insert(0, task.id)
        return None

    def _save(self) -> None:
        self.mind.local.write(NOTE, self.session)


@contextmanager
def governing(mind: Mind, *, by_run: bool) -> Iterator[Governor | None]:
    """The governor, or None if another process has it."""
    with ExitStack() as stack:
        try:
            stack.enter_context(lock.held(mind.root, "run.lock", 0))
        except lock.BusyError:
            yield None
            return
        stack.enter_context(mind.acting_as("run"))
        yield Governor(mind, by_run=by_run)


def next_turn(mind: Mind) -> Turn:
    with governing(mind, by_run=False) as governor:
        if governor is None:
            return Turn(stop=BUSY)
        stop = governor.collect() or credit.stop(mind)
        return Turn(stop=stop) if stop else governor.next_turn()


def report_failure(mind: Mind, id: str, reason: str) -> Task:
    if not says_no_credit(reason):
        return ending.fail(mind, id, reason)
    task = changes.pause(mind, id)
    credit.pause(mind, credit.AGENT)
    return task


def idle(mind: Mind) -> Stop:
    now, tasks = mind.now(), [task for task in mind.store.items(TASKS) if task.state != "active"]
    accepted = [task for task in tasks if task.state == "ready" and acceptance.is_accepted(mind, task)]
    rests = [task.rests_until for task in accepted if task.rests_until and task.rests(now)]
    waiting = {"resting": len(rests), "not accepted on this machine": len(tasks) - len(accepted)}
    why = ", ".join(f"{count(number, 'task')} {what}" for what, number in waiting.items() if number)
    return Stop("idle", f"nothing is ready ({why})" if why else "nothing is ready", min(rests, default=None))
