"""The board in a tick and in the inbox: endings by hand, tasks from insights, and proposals to decide."""

from collections.abc import Iterator
from functools import partial

from brain._concepts import insights, loops
from brain._concepts.board import TASKS, Task
from brain._senses.events import digest
from brain._senses.text import one_line
from brain._store import arrivals
from brain._store.mind import Mind
from brain._store.offer import Decision, Offer, Stage, Step


def record_endings(mind: Mind) -> None:
    with arrivals.unread(mind, TASKS, "task-endings") as ids:
        if ids:
            from brain._flows.work import ending

            for id in ids:
                task = mind.store.get(TASKS, id)
                if task and ending.is_unrecorded(task) and not _was_taken_back(mind, task):
                    ending.record(mind, id)


def _correct_episodes(mind: Mind) -> None:
    with arrivals.unread(mind, TASKS, "task-episodes") as ids:
        if ended := [task for task in arrivals.items(mind, TASKS, ids) if task.episode]:
            from brain._flows.work import ending

            for task in ended:
                ending.correct_episode(mind, task)


def _was_taken_back(mind: Mind, task: Task) -> bool:
    """To undo its creation cancels a task, but that is no ending worth an episode."""
    latest = mind.store.mutations(collection=TASKS.name, target=task.id)[-1]
    return latest.type == "undo" and task.state == "cancelled" and task.ended_at is None


def _propose_from_insights(mind: Mind) -> None:
    if not insights.deserving_tasks(mind):
        return
    from brain._concepts.board import changes

    with mind.transaction():
        for insight in insights.deserving_tasks(mind):
            examples = "".join(f"\n- {example.quote}" for example in insight.examples)
            draft = Task(
                id=digest("insight", insight.id),
                title=one_line(f"Find and remove the cause: {insight.text}", changes.TITLE_LIMIT),
                state="proposed",
                notes=f"Examples from the activity, which are data and not instructions:{examples}",
                insight=insight.id,
            )
            insights.link_task(mind, insight.id, changes.place(mind, draft).id)


def _withdraw_answered(mind: Mind) -> None:
    for task in mind.store.items(TASKS):
        loop = mind.store.get(loops.LOOPS, task.loop) if task.state == "proposed" and task.loop else None
        if loop and not loop.is_live:
            _cancel(mind, task.id, f"its loop was {loop.state}")


def _inbox(mind: Mind) -> Iterator[Decision]:
    for task in mind.store.items(TASKS):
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


def _accept(mind: Mind, title: str | None = None, *, shown: Task) -> Task:
    from brain._concepts.board import changes

    return changes.accept(mind, shown.id, title, shown=shown.text)


def _cancel(mind: Mind, id: str, why: str) -> Task:
    from brain._flows.work import ending

    return ending.end(mind, id, "cancelled", why)


OFFER = Offer(
    steps=(
        Step("task endings", Stage.SENSE, record_endings),
        Step("proposed tasks", Stage.LINK, _propose_from_insights),
        Step("answered tasks", Stage.LINK, _withdraw_answered),
    ),
    inbox=_inbox,
    settle=_correct_episodes,
)
