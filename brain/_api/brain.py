"""`Brain`: the one way in. It holds lazy namespaces and one-line delegates, and no logic."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from importlib import import_module
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Generic, TypeVar, cast

from brain._api.namespace import Namespace
from brain._app.plugins import open_brain
from brain._core.brain import recovering
from brain._senses.errors import warn

if TYPE_CHECKING:
    from brain._api.board import Board
    from brain._api.guidelines import Guidelines
    from brain._api.habits import Habits
    from brain._api.history import History
    from brain._api.hosts import Hosts
    from brain._api.inbox import Inbox
    from brain._api.insights import Insights
    from brain._api.lessons import Advice, Lessons
    from brain._api.loops import Loops
    from brain._api.memory import Memory
    from brain._api.pathways import Pathways
    from brain._api.pulse import Pulse
    from brain._api.questions import Questions
    from brain._api.recipes import Recipes
    from brain._api.reflexes import Reflexes
    from brain._api.statements import Statements
    from brain._app.briefing import Briefing
    from brain._app.heartbeat import Heartbeat
    from brain._app.intake.imports import Imported
    from brain._app.intake.jobs import Job
    from brain._app.status import Status
    from brain._app.tick import Report
    from brain._core.brain import Clock
    from brain._features.pathways.model import Pathway
    from brain._features.reflections.model import Adjustment, Reflection
    from brain._work.commands import Command
    from brain._work.runs import Run

Space = TypeVar("Space", bound=Namespace)


class _Lazy(Generic[Space]):
    """A namespace whose module, of the same name, is imported on first use."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, brain: Brain | None, owner: type) -> Space:
        kind = getattr(import_module(f"brain._api.{self._name}"), self._name.capitalize())
        return cast("Space", kind(brain._brain) if brain else kind)


class Brain(Namespace):
    """One brain. Use `Brain.init` or `Brain.open`, and give each thread its own."""

    board: _Lazy[Board] = _Lazy()
    guidelines: _Lazy[Guidelines] = _Lazy()
    habits: _Lazy[Habits] = _Lazy()
    history: _Lazy[History] = _Lazy()
    hosts: _Lazy[Hosts] = _Lazy()
    inbox: _Lazy[Inbox] = _Lazy()
    insights: _Lazy[Insights] = _Lazy()
    lessons: _Lazy[Lessons] = _Lazy()
    loops: _Lazy[Loops] = _Lazy()
    memory: _Lazy[Memory] = _Lazy()
    pathways: _Lazy[Pathways] = _Lazy()
    pulse: _Lazy[Pulse] = _Lazy()
    questions: _Lazy[Questions] = _Lazy()
    recipes: _Lazy[Recipes] = _Lazy()
    reflexes: _Lazy[Reflexes] = _Lazy()
    statements: _Lazy[Statements] = _Lazy()

    @classmethod
    def init(
        cls, path: str | os.PathLike[str] = ".brain", *, clock: Clock | None = None, in_project: bool = False
    ) -> Brain:
        """Create a brain at `path`, or adopt the one that is there."""
        from brain._app.init import create

        return cls(create(Path(path), clock, in_project=in_project))

    @classmethod
    def open(cls, path: str | os.PathLike[str] | None = None, *, clock: Clock | None = None) -> Brain:
        """Open the brain at `path`, or find it as the commands do. `clock()` gives an aware datetime."""
        return cls(open_brain(path, clock))

    @classmethod
    def run_job(
        cls,
        id: str,
        command: Sequence[str],
        *,
        stdout: IO[bytes],
        stderr: IO[bytes],
        path: str | os.PathLike[str] | None = None,
    ) -> Job:
        """Run a job, and then record its outcome in the brain at `path`. If that fails, it only warns."""
        from brain._app.intake import jobs

        job = jobs.run(command, stdout, stderr)
        try:
            with recovering(brain := open_brain(path)):
                jobs.record(brain, id, job)
        except Exception as error:  # Whatever ails the brain, the job's own status is what its caller needs.
            warn(f"The outcome was not recorded. {error}")
        return job

    @property
    def path(self) -> Path:
        """The brain's folder."""
        return self._brain.root

    @contextmanager
    def dry_run(self) -> Iterator[None]:
        """Within this block, calls return what they would do and change nothing."""
        with recovering(self._brain), self._brain.store.dry_run_scope():
            yield

    @contextmanager
    def as_agent(self) -> Iterator[None]:
        """Within this block, changes are logged as an agent's, and none can decide for the user."""
        with self._brain.acting_as("agent"):
            yield

    def as_of(self, when: datetime) -> Brain:
        """The brain as it stood at that time. It can only be read."""
        return Brain(self._brain.as_of(when))

    def record(self, id: str, ok: bool | str, note: str = "") -> Pathway:
        """Count one outcome of a behaviour. A new id that is close to an old one gives a warning."""
        from brain._features.pathways.changes import record_reported

        return record_reported(self._brain, id, ok, note)

    def observe(self, events: Iterable[Mapping[str, Any]]) -> int:
        """Add events to the activity. Returns how many were new. If one is invalid, none is added."""
        from brain._app.checks import observe

        return observe(self._brain, events)

    def import_history(
        self, *paths: str | Path, progress: Callable[[int, int], object] | None = None
    ) -> list[Imported]:
        """Stream in files of events and transcripts, or with no path this project's transcripts."""
        from brain._app.intake.imports import import_paths

        return import_paths(self._brain, paths, progress)

    def reflect(self, written: Mapping[str, Any] | None = None) -> Reflection | None:
        """Analyse the batch since the last reflection, or store the six parts that the agent wrote."""
        from brain._features.reflections.batches import parse_written, reflect

        return reflect(self._brain, None if written is None else parse_written(written))

    def dismiss_adjustment(self, id: str, reason: str = "") -> Adjustment:
        """Retire an adjustment for good."""
        from brain._features.reflections.adjustments import dismiss

        return dismiss(self._brain, id, reason)

    def heartbeat(self) -> Heartbeat:
        """Tick, and say what has changed since the last heartbeat."""
        from brain._app.heartbeat import heartbeat

        return heartbeat(self._brain)

    def tick(self) -> Report:
        """Run every step that is due, and commit."""
        from brain._app.tick import tick

        return tick(self._brain)

    def prune(self) -> Report:
        """Clear whatever has outlived its use."""
        from brain._app.tick import prune

        return prune(self._brain)

    def check(
        self, command: str, cwd: str | os.PathLike[str] | None = None, *, shell: str | None = None
    ) -> list[Advice]:
        """Advice on a command that is about to run in `cwd`, by default here. Empty if there is none."""
        from brain._api.lessons import Advice, advice
        from brain._app.checks import refusals

        folder = os.fspath(cwd or os.getcwd())
        refused = refusals(self._brain, command, os.path.abspath(os.path.expanduser(folder)))
        return [*(Advice(*each, True) for each in refused), *advice(self._brain, command, folder, shell)]

    def run(
        self,
        agent: Command | None = None,
        *,
        check: Command | None = None,
        fallback: Command | None = None,
        if_pulse: bool = False,
        reset: bool = False,
        progress: Callable[[str], object] | None = None,
    ) -> Run:
        """Have an agent work through the accepted tasks until none is ready or a breaker trips.

        A command is a list of words, or one string that is split as a shell would split it.
        """
        from brain._app.briefing import text_for
        from brain._app.tick import quick_tick
        from brain._work.runs import run

        commands = {"agent": agent, "fallback": fallback, "check": check}
        return run(
            self._brain,
            commands,
            tick=quick_tick,
            brief=text_for,
            if_pulse=if_pulse,
            reset=reset,
            progress=progress,
        )

    def status(self, id: str | None = None) -> Status:
        """Every pathway's standing and a gauge for each other part, or the standing of one pathway."""
        from brain._app.status import status

        return status(self._brain, id)

    def report(self) -> str:
        """One HTML page about the brain, which needs no server and no network."""
        from brain._report import render

        return render(self._brain)

    def context(self, task: str = "", *, characters: int | None = None) -> Briefing:
        """The briefing, ranked for `task` and cut to `characters` if given. Its lessons count as told."""
        from brain._app.briefing import deliver

        return deliver(self._brain, task, characters)
