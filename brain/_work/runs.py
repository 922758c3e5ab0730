"""A governed run: plan, execute, collect, reflect, and again."""

import os
import sys
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Literal

from msgspec import Struct

from brain._core.brain import OpenBrain, workplace
from brain._features.pathways import changes
from brain._features.pathways.model import BOARD_TASKS
from brain._judge.errors import says_no_credit
from brain._senses import process
from brain._senses.errors import BrainError, warn
from brain._senses.hook import sessions
from brain._senses.secrets.mask import mask
from brain._senses.text import one_line, visible
from brain._work import board, breakers, commands, endings, pulse, stimuli
from brain._work.breakers import Stop
from brain._work.governor import BUSY, Brief, Governor, Turn, governing, idle
from brain._work.model import TASKS, Task

LAST_LINES = 12

Outcome = Literal["done", "failed", "no credit", "waiting", "withdrawn"]


class Attempt(Struct, frozen=True):
    """One try at a task during a run."""

    round: int
    task: str
    title: str
    outcome: Outcome
    detail: str


class Run(Struct, frozen=True):
    """What was tried, and why it ended. A dry run gives the next round's `plan` instead."""

    stop: Stop | None
    attempts: list[Attempt] = []
    plan: list[Turn] = []


def run(
    brain: OpenBrain,
    given: Mapping[str, commands.Command | None],
    *,
    tick: Callable[[OpenBrain], object],
    brief: Brief,
    if_pulse: bool,
    reset: bool,
    progress: Callable[[str], object] | None,
) -> Run:
    """Have the agent work through the accepted tasks until none is ready or a breaker trips."""
    if os.name != "posix":
        raise BrainError("`brain run` needs process groups, so on Windows it runs only under WSL.")
    chosen = commands.chosen(given, workplace(brain.root))
    if breakers.AGENT not in chosen and not brain.dry:
        raise commands.missing_agent()
    with governing(brain, brief, by_run=True) as governor:
        if governor is None:
            return Run(BUSY)
        if reset:
            governor.collect()
            governor.reset()
            breakers.resume_after_credit(brain)
        runner = _Runner(brain, governor, chosen, progress)
        tick(brain)
        # Asked last, so that a wake-up is not spent while nothing may run.
        stop = runner.held() or (_quiet(brain) if if_pulse else None)
        if brain.dry:
            plan = [Turn(task, governor.prompt(task)) for task in governor.batch()]
            return Run(stop or (None if plan else idle(brain)), plan=plan)
        return Run(stop) if stop else runner.work(tick)


class _Runner(Struct):
    brain: OpenBrain
    governor: Governor
    commands: dict[str, list[str]]
    progress: Callable[[str], object] | None

    def work(self, tick: Callable[[OpenBrain], object]) -> Run:
        attempts, stop = [], None
        while stop is None:
            turn = self.governor.next_turn()
            if turn.task:
                attempts.append(self._attempt(turn.task, turn.prompt))
            stop = turn.stop or self.held()
        tick(self.brain)
        return Run(stop, attempts)

    def held(self) -> Stop | None:
        """Collect the last result, and return the stop that forbids another task, if any."""
        if stop := self.governor.collect() or breakers.credit_stop(self.brain, self._roles):
            return stop
        minutes = self.governor.settings.person_minutes
        if sessions.person_is_active(str(self.brain.root), self.brain.now(), minutes):
            lifts = f"it ends, or has been still for {minutes:g} minutes"
            return Stop("person", f"a person's session is active here; a run can start once {lifts}")
        return None

    @property
    def _roles(self) -> list[str]:
        return [breakers.AGENT, breakers.FALLBACK] if breakers.FALLBACK in self.commands else [breakers.AGENT]

    def _attempt(self, task: Task, prompt: str) -> Attempt:
        round, paused = self.governor.session.rounds, breakers.paused_for_credit(self.brain)
        role = next((role for role in self._roles if role not in paused), breakers.AGENT)
        if self.progress:
            self.progress(f"Round {round}, {role}: {one_line(task.title)}")
        try:
            outcome, detail = self._execute(role, task, prompt)
        except (KeyboardInterrupt, BrainError):
            board.release(self.brain, task.id, "its run was interrupted")
            self.governor.collect()
            raise
        if outcome == "no credit":
            breakers.pause_for_credit(self.brain, role)
        outcome, detail = self._record(task, outcome, detail)
        return Attempt(round, task.id, task.title, outcome, detail)

    def _execute(self, role: str, task: Task, prompt: str) -> tuple[Outcome, str]:
        agent = self._call(role, task, prompt)
        # Some agents echo the prompt, and any may discuss credit on the way. Only its last words count.
        if agent.status and says_no_credit(said := _last_words(agent, prompt, 3)):
            return "no credit", said
        if agent.status is not None and "check" in self.commands:
            if (check := self._call("check", task, "")).status != 0:
                return "failed", self._failure("check", check, prompt)
        elif agent.status != 0:
            return "failed", self._failure("agent", agent, prompt)
        return "done", _last_lines(agent.output, prompt, LAST_LINES)

    def _call(self, role: str, task: Task, prompt: str) -> process.Exit:
        words, stdin = commands.with_prompt(self.commands[role], prompt)
        env = os.environ | {"BRAIN_RUN": "1", "BRAIN_ROOT": str(self.brain.root), "BRAIN_TASK": task.id}
        # The prompt names `brain`, which cron's PATH does not hold.
        env["PATH"] = os.pathsep.join([*os.get_exec_path(), os.path.dirname(sys.executable)])
        limit = timedelta(minutes=self.governor.settings.task_minutes)
        try:
            with stimuli.own_work(self.brain, limit):
                return process.execute(words, stdin, workplace(self.brain.root), env, limit.total_seconds())
        except OSError as error:
            raise BrainError(f"{words[0]} cannot be started: {error.strerror}.") from None
        finally:
            self.brain.expire()

    def _failure(self, who: str, exit: process.Exit, prompt: str) -> str:
        minutes = self.governor.settings.task_minutes
        how = f"ran out of its {minutes:g} minutes" if exit.status is None else f"exited {exit.status}"
        return f"The {who} {how}.\n{_last_words(exit, prompt, LAST_LINES)}".strip()

    def _record(self, started: Task, outcome: Outcome, detail: str) -> tuple[Outcome, str]:
        """Record an attempt on the board and on its pathway, and return its final outcome.

        What the agent or a person has said of the task meanwhile stands.
        """
        with self.brain.transaction():
            task = self.brain.store.find(TASKS, started.id)
            if task.state == "done":
                outcome, detail = "done", task.result or ""
            elif task.failures > started.failures:
                outcome, detail = "failed", task.last_failure or "no reason was given"
            elif task.waits(self.brain.now()):
                outcome, detail = "waiting", f"It waits {task.wait}. {task.question or ''}".strip()
            elif task.state != "active":
                outcome, detail = "withdrawn", f"It was made {task.state} meanwhile."
            elif outcome == "no credit":
                board.pause(self.brain, task.id)
            elif outcome == "done":
                endings.end(self.brain, task.id, "done", detail)
            else:
                endings.fail(self.brain, task.id, detail)
            if outcome in ("done", "failed"):
                # With a `once`, a reflection counts the task's event and not this outcome as well.
                once = f"{task.id} {started.failures} {self.brain.now():%FT%T}"
                note = task.title if outcome == "done" else f"{task.title}: {detail.splitlines()[-1]}"
                changes.record(self.brain, BOARD_TASKS, ok=outcome == "done", note=note, once=once)
        return outcome, detail


def _quiet(brain: OpenBrain) -> Stop | None:
    reading = pulse.fire(brain)
    for said in reading.failing:  # The run has used up its one wake-up, and may have no task to run.
        warn(said[0].upper() + said[1:])
    return None if reading.wake else Stop("pulse", reading.reason)


def _last_words(exit: process.Exit, prompt: str, lines: int) -> str:
    return "\n".join(_last_lines(text, prompt, lines) for text in (exit.output, exit.errors)).strip()


def _last_lines(text: str, prompt: str, number: int) -> str:
    lines = mask(visible(text.replace(prompt.strip(), ""))).splitlines()
    return "\n".join([line[:4_000] for line in lines if line.strip()][-number:])
