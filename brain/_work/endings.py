"""What follows when a task ends or fails, by whichever route."""

from itertools import count

from brain._core.brain import OpenBrain
from brain._core.events import observe
from brain._features.insights import changes
from brain._features.insights.model import INSIGHTS
from brain._features.loops import changes as loop_changes
from brain._features.loops import phrases
from brain._features.loops.model import LOOPS
from brain._features.memory.episodes import storage
from brain._features.memory.model import EPISODES, Draft
from brain._senses.events import digest
from brain._store.transaction import Transaction
from brain._work import board
from brain._work.model import TASKS, Task

SOURCE = "board"


def end(brain: OpenBrain, id: str, state: str, result: str = "") -> Task:
    """End a task as `done` or `cancelled`, and record that ending."""
    with brain.transaction():
        return record(brain, board.end(brain, id, state, result).id)


def fail(brain: OpenBrain, id: str, reason: str) -> Task:
    """Count a failed try, and add its event to the activity. The task rests, and is tried again."""
    with brain.transaction() as tx:
        task = board.fail(brain, id, reason)
        _note(brain, tx, digest(task.id, task.failures, tx.now), task, ok=False, output=task.last_failure)
    return task


def is_unrecorded(task: Task) -> bool:
    """Whether a task has ended without an episode, or was reopened and still has one."""
    return task.has_ended != bool(task.episode)


def record(brain: OpenBrain, id: str) -> Task:
    """Give an ended task its one episode and event, and close its loops and its insight."""
    with brain.transaction() as tx:
        task = brain.store.find(TASKS, id)
        if not is_unrecorded(task):
            return task
        if not task.has_ended:
            return tx.change(TASKS, id, "recorded", "reopened", unset=["episode", "ended_at", "result"])
        episode = _keep_episode(brain, task)
        _note(brain, tx, episode, task, ok=task.state == "done" or None, output=task.result)
        tx.before_log.append(lambda: board.withdraw_acceptance(brain, task))
        if task.state == "done":
            _close_loops(brain, task)
        if task.insight and brain.store.get(INSIGHTS, task.insight):
            changes.silence(brain, task.insight, f"its task {task.id} was {task.state}")
        fields = {"episode": episode, "ended_at": task.ended_at or tx.now}
        return tx.change(TASKS, id, "recorded", f"kept as episode {episode}", set=fields, once=episode)


def _keep_episode(brain: OpenBrain, task: Task) -> str:
    # Two machines that see the same ending agree on the id. A task that was reopened takes the next.
    ids = (digest("ending", task.id, number) for number in count())
    id = next(id for id in ids if brain.store.get(EPISODES, id) is None)
    return storage.keep(brain, _draft(id, task))


def correct_episode(brain: OpenBrain, task: Task) -> None:
    """Where two clones ended a task differently, make its episode tell the ending that won."""
    entry = brain.store.get(EPISODES, task.episode) if task.has_ended and task.episode else None
    if entry and entry.state == "kept":
        episode = storage.prepare(_draft(entry.id, task), brain.now())
        if episode.hash != entry.hash:
            storage.supersede(brain, episode, f"its task {task.id} ended otherwise")


def _draft(id: str, task: Task) -> Draft:
    parts = [
        f"Task {task.state}: {task.text}",
        task.result and f"Result: {task.result}",
        task.last_failure and f"Failed tries: {task.failures}. The last: {task.last_failure}",
    ]
    text = "\n\n".join(filter(None, parts))
    return Draft(id=id, text=text, saved_at=task.ended_at, source=SOURCE, labels=("task", task.id))


def _close_loops(brain: OpenBrain, task: Task) -> None:
    loop = loop_changes.follow(brain, task.loop) if task.loop and brain.store.get(LOOPS, task.loop) else None
    if loop and loop.is_live and not phrases.finds_nothing(task.result or ""):
        loop_changes.close(brain, loop.id, task.result or task.title, by=task.id)
    if brain.store.items(LOOPS):
        from brain._features.loops.evidence import close_by_task

        close_by_task(brain, task.id, task.title, task.result or "")


def _note(
    brain: OpenBrain, tx: Transaction, id: str, task: Task, *, ok: bool | None, output: str | None
) -> None:
    event = {"id": id, "kind": "task", "text": task.title, "ok": ok, "output": output}
    tx.before_log.append(lambda: observe(brain, [event | {"ref": task.id, "source": SOURCE}]))
