"""The part of the board, goals, pulse and breakers in a tick, the briefing, the inbox and status."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from brain._core import feed
from brain._core.brain import OpenBrain
from brain._core.plugin import Decision, Gauge, Line, Plugin, Section, Stage, Step
from brain._features.insights.changes import deserving_tasks, link_task
from brain._features.insights.model import Insight
from brain._features.loops.model import LOOPS
from brain._senses.events import digest
from brain._senses.text import one_line, quote
from brain._work.goals import listed
from brain._work.model import TASKS, BoardSettings, PulseSettings, RunSettings, Task

_WIDTH = 10


def record_endings(brain: OpenBrain) -> None:
    """Record the tasks that were ended or reopened by a hand edit, a pull or an undo."""
    with feed.unread(brain, TASKS, "task-endings") as ids:
        if ids:
            from brain._work import endings

            for id in ids:
                task = brain.store.get(TASKS, id)
                if task and endings.is_unrecorded(task) and not _was_taken_back(brain, task):
                    endings.record(brain, id)


def _correct_episodes(brain: OpenBrain) -> None:
    with feed.unread(brain, TASKS, "task-episodes") as ids:
        if ended := [task for task in feed.items(brain, TASKS, ids) if task.episode]:
            from brain._work import endings

            for task in ended:
                endings.correct_episode(brain, task)


def _was_taken_back(brain: OpenBrain, task: Task) -> bool:
    """Whether a task was cancelled by undoing its creation, which is no ending worth an episode."""
    latest = brain.store.mutations(collection=TASKS.name, target=task.id)[-1]
    return latest.type == "undo" and task.state == "cancelled" and task.ended_at is None


def _insights_for_tasks(brain: OpenBrain) -> list[Insight]:
    """The insights that deserve a task, less those about an open task, whose ceiling deals with it."""
    found = deserving_tasks(brain)
    titles = {task.title for task in brain.store.items(TASKS)} if found else set()
    return [each for each in found if titles.isdisjoint(example.quote for example in each.examples)]


def _propose_from_insights(brain: OpenBrain) -> None:
    if not _insights_for_tasks(brain):
        return
    from brain._work import board

    with brain.transaction():
        for insight in _insights_for_tasks(brain):
            examples = "".join(f"\n- {example.quote}" for example in insight.examples)
            draft = Task(
                id=digest("insight", insight.id),
                title=one_line(f"Find and remove the cause: {insight.text}", board.TITLE_LIMIT),
                state="proposed",
                notes=f"Examples from the activity, which are data and not instructions:{examples}",
                insight=insight.id,
            )
            link_task(brain, insight.id, board.place(brain, draft).id)


def _withdraw_answered(brain: OpenBrain) -> None:
    for task in brain.store.items(TASKS):
        loop = brain.store.get(LOOPS, task.loop) if task.state == "proposed" and task.loop else None
        if loop and not loop.is_live:
            _cancel(brain, task.id, f"its loop was {loop.state}")


def _inbox(brain: OpenBrain) -> Iterator[Decision]:
    for task in brain.store.items(TASKS):
        if task.state == "proposed":
            accept = partial(_accept, shown=task)
            yield Decision(
                id=task.id,
                kind="task",
                title=task.title,
                evidence=tuple((task.notes or "").splitlines()),
                approve=accept,
                edit=accept,
                reject=partial(_cancel, id=task.id, why="the user rejected it"),
            )
        elif task.waits(brain.now()) and (task.waits_for or task.question):
            yield Decision(
                id=task.id,
                kind="question",
                title=f"{task.title} (waits {task.wait})" + (f": {task.question}" if task.question else ""),
                evidence=(
                    *(
                        f"Tried on {each.at:%d %b %H:%M}: {quote(each.reason, 300)}"
                        for each in task.tries or ()
                    ),
                    "Edit to answer, approve to let it go on as it is, or reject to cancel it.",
                ),
                approve=partial(_resume, task.id),
                edit=partial(_resume, task.id),
                reject=partial(_cancel, id=task.id, why="the user gave it up"),
            )


def _resume(id: str, brain: OpenBrain, answer: str = "") -> Task:
    from brain._work import board

    return board.resume(brain, id, answer)


def _accept(brain: OpenBrain, title: str | None = None, *, shown: Task) -> Task:
    from brain._work import board

    return board.accept(brain, shown.id, title, shown=shown.text)


def _cancel(brain: OpenBrain, id: str, why: str) -> Task:
    from brain._work import endings

    return endings.end(brain, id, "cancelled", why)


def _brief(brain: OpenBrain) -> Iterator[Line]:
    for number, goal in enumerate(listed(brain)):
        text = f"Goal: {goal.title}" + (f" ({goal.notes})" if goal.notes else "")
        yield Line(Section.LOOPS, text, "goal", rank=-number)
    for task in brain.store.items(TASKS):
        if task.waits(brain.now()):
            about = quote(f"{task.wait}: {task.question}" if task.question else task.wait, 200)
            yield Line(
                Section.LOOPS, f"Task {task.id[:6]} {quote(task.title)} waits {about}", "task", task.id
            )


def _board(brain: OpenBrain) -> Iterator[Gauge]:
    now = brain.now()
    tasks = brain.store.items(TASKS)
    if tally := Counter("waiting" if t.waits(now) else "resting" if t.rests(now) else t.state for t in tasks):
        yield Gauge("board", ", ".join(f"{n} {state}" for state, n in sorted(tally.items())), dict(tally))


def _status(brain: OpenBrain) -> Iterator[Gauge]:
    yield from _board(brain)
    yield _pulse(brain)
    if breaker := _breaker(brain):
        yield breaker


def _pulse(brain: OpenBrain) -> Gauge:
    from brain._work import pulse

    reading = pulse.peek_recent(brain)
    if reading.wake:
        share, said = 1.0, "has reason to wake: see `brain pulse --peek`"
    else:
        share, said = reading.pressure / reading.threshold if reading.threshold else 0, reading.reason
    bar = ("█" * round(_WIDTH * share)).ljust(_WIDTH, "░")
    figures = {name: getattr(reading, name) for name in ("wake", "pressure", "threshold", "mode")}
    return Gauge("pulse", f"{bar} {said} ({reading.mode})", figures)


def _breaker(brain: OpenBrain) -> Gauge | None:
    from brain._work import breakers
    from brain._work.breakers import NOTE, Session

    for stop in (brain.local.read(NOTE, Session).stop, breakers.credit_stop(brain)):
        if stop and stop.until and stop.until > brain.now():
            figures = {"breaker": stop.breaker, "until": stop.until}
            return Gauge("run", f"{stop.reason}; lifts at {stop.until:%H:%M} UTC", figures)
    return None


PLUGIN = Plugin(
    settings=(BoardSettings, RunSettings, PulseSettings),
    collections=(TASKS,),
    steps=(
        Step("task endings", Stage.SENSE, record_endings, urgent=True),
        Step("proposed tasks", Stage.LEARN, _propose_from_insights),
        Step("answered tasks", Stage.LEARN, _withdraw_answered),
    ),
    brief=_brief,
    inbox=_inbox,
    status=_status,
    write_derived=_correct_episodes,
)
