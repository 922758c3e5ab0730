"""Writing the six parts by rule."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from brain._features.pathways.sentences import is_safe
from brain._features.reflections.adjustments import topic
from brain._features.reflections.model import Parts
from brain._senses.shell import parser, programs
from brain._senses.text import count, one_line, quote
from brain._store.event import Event

JobKind = Literal["command", "task", "pathway"]

POINTS = 6  # In each part.
VERDICT_WEIGHT = 5  # A task or a recorded outcome says more about how things went than one call does.

_ROUTINE = {f"git {verb}" for verb in ("add", "branch", "diff", "log", "show", "status")}
_CHECKS = re.compile(r"test|spec|lint|build|make|compile|deploy|migrate|tsc|mypy|ruff|clippy|vet")
_NO_CAUSE = re.compile(r"The \w+ exited -?\d+\.|exit -?\d+|no reason was given|(?i:failed|error)\W*")
_ERROR_WORDS = re.compile(
    r"error|fail|fatal|panic|exception|cannot|can't|not found|denied|invalid|timed out", re.I
)


class Cause(Struct):
    """A lesson that some of the batch's failures fell under."""

    id: str
    problem: str
    remedy: str
    calls: int = 0


class Job(Struct):
    """One thing that was attempted: a command by its first words, a task, or a pathway."""

    kind: JobKind
    name: str
    successes: int = 0
    failures: int = 0
    failing: bool = False  # Whether its last attempt failed.
    error: str = ""
    note: str = ""
    event: str | None = None  # A task's latest.

    @property
    def is_unsolved(self) -> bool:
        """Whether it ended in failure, or is a pathway that failed at all.

        A command that failed once and was dropped was a probe, unless it is a build or a check.
        """
        if self.kind == "command":
            return self.failing and (self.failures > 1 or bool(_CHECKS.search(self.name)))
        return self.failing or (self.kind == "pathway" and self.failures > 0)

    @property
    def weight(self) -> int:
        return 1 if self.kind == "command" else VERDICT_WEIGHT


class Batch(Struct):
    """The running totals of a batch of work, so that a long history never has to be in memory at once."""

    jobs: dict[tuple[str, str], Job] = {}
    causes: dict[str, Cause] = {}
    loop_impact: dict[str, str] = {}

    def add_event(self, event: Event) -> None:
        if event.kind == "task" and event.ok is not None:
            job = self.add_attempt("task", task_name(event), ok=event.ok, said=event.output)
            job.event = event.id
        elif event.kind == "command" and event.ok is not None and (name := _job_name(event)):
            self.add_attempt("command", f"`{name}`", ok=event.ok, said="" if event.ok else event.output)

    def add_attempt(self, kind: JobKind, name: str, *, ok: bool, said: str) -> Job:
        job = self.jobs.setdefault((kind, name), Job(kind, name))
        job.failing = not ok
        if ok:
            job.successes, job.note = job.successes + 1, said or job.note
        else:
            job.failures, job.error, job.note = job.failures + 1, said or job.error, ""
        return job

    def add_mistake(self, cause: Cause) -> None:
        self.causes.setdefault(cause.id, cause).calls += 1

    @property
    def main_causes(self) -> list[Cause]:
        return sorted(self.causes.values(), key=lambda cause: -cause.calls)[:POINTS]

    @property
    def success_rate(self) -> float | None:
        worked = sum(job.successes * job.weight for job in self.jobs.values())
        failed = sum(job.failures * job.weight for job in self.jobs.values())
        total = worked + failed + sum(cause.calls for cause in self.causes.values())
        return round(worked / total, 2) if total else None


def analyse(batch: Batch, previous_rate: float | None) -> Parts:
    """Write a reflection's six parts from a batch's totals.

    The confidence delta is the change in success rate since the last batch, or from even odds.
    """
    jobs = sorted(batch.jobs.values(), key=lambda job: (-job.weight, -job.failures, -job.successes))
    causes, rate = batch.main_causes, batch.success_rate
    baseline = 0.5 if previous_rate is None else previous_rate
    unsolved = [job for job in jobs if job.is_unsolved and _said(job.error)][:POINTS]
    mistakes = sum(cause.calls for cause in batch.causes.values())
    failed = [_failure(job) for job in jobs if job.failures][:POINTS]
    if mistakes:
        failed.append(f"{count(mistakes, 'call')} failed by {count(len(batch.causes), 'avoidable mistake')}")
    return Parts(
        worked=tuple(_successes(jobs))[:POINTS],
        failed=tuple(failed),
        root_causes=(
            *(f"{one_line(cause.problem, 400)} ({count(cause.calls, 'call')})" for cause in causes),
            *map(_root_cause, unsolved),
        ),
        loop_impact=tuple(batch.loop_impact.values())[: 2 * POINTS],
        adjustments=(
            *(one_line(cause.remedy, 400) for cause in causes if cause.remedy),
            *[advice for _, advice in recoveries(batch)][:POINTS],
        ),
        confidence_delta=0 if rate is None else round(rate - baseline, 2),
    )


def task_name(event: Event) -> str:
    return f"task {quote(event.text, 80)}"


def _successes(jobs: list[Job]) -> Iterator[str]:
    for job in jobs:
        if job.successes and not (job.failing and job.kind != "pathway"):
            after = f", after {count(job.failures, 'failure')}" if job.failures and not job.failing else ""
            yield f"{job.name} worked {_times(job.successes)}{after}{_said(job.note)}"


def _failure(job: Job) -> str:
    attempts = count(job.failures + job.successes, "time")
    return f"{job.name} failed {job.failures} of {attempts}{_said(job.error)}"


def _root_cause(job: Job) -> str:
    what = f"{job.name} was left failing" if job.kind == "command" else f"{job.name} failed"
    return what + _said(job.error)


def recoveries(batch: Batch) -> Iterator[tuple[Job, str]]:
    """Each task or pathway that failed and then worked, with advice, if its success speaks of its failure."""
    for job in batch.jobs.values():
        is_mended = job.kind != "command" and job.error and job.note and not job.failing
        if is_mended and (topic(job.error) & topic(job.note)) - topic(job.name) and is_safe(job.note):
            yield (
                job,
                f"When {job.name} fails{_said(job.error)}, try what worked next: {quote(job.note, 160)}",
            )


def _job_name(event: Event) -> str:
    """The last step that does more than look around. Empty if it was looking around that failed."""
    steps = parser.parse(event.command[:1_000])
    # Such programs begin an error with their own name.
    complainers = () if event.ok else {line.partition(":")[0] for line in event.output.splitlines()[-3:]}
    if any(step.program in complainers and step.program in programs.READ_ONLY_PROGRAMS for step in steps):
        return ""
    for step in reversed(programs.main_steps(steps)):
        if step.program not in programs.READ_ONLY_PROGRAMS and (name := programs.head(step)) not in _ROUTINE:
            return one_line(name.replace("`", ""), 60)
    return ""


def _said(text: str) -> str:
    """A clause that quotes the last line to name an error, or else the last line."""
    lines = [line for line in text.splitlines() if any(map(str.isalpha, line))]
    lines = [line for line in lines if not _NO_CAUSE.fullmatch(line.strip())]
    telling = [line for line in lines if _ERROR_WORDS.search(line)] or lines
    return f": {quote(telling[-1], 160)}" if telling else ""


def _times(number: int) -> str:
    return "once" if number == 1 else f"{number:,} times"
