"""What follows when a task ends or fails, by whichever route."""

from itertools import count

from brain._concepts import episodes, insights, loops
from brain._concepts.board import TASKS, Task, acceptance, changes
from brain._concepts.episodes import keeping
from brain._flows.intake.observing import observe
from brain._senses.events import digest
from brain._store.mind import Mind
from brain._store.transaction import Transaction

SOURCE = "board"


def end(mind: Mind, id: str, state: str, result: str = "") -> Task:
    with mind.transaction():
        return record(mind, changes.end(mind, id, state, result).id)


def fail(mind: Mind, id: str, reason: str) -> Task:
    """A failure is no ending: the task rests, and is tried again."""
    with mind.transaction() as tx:
        task = changes.fail(mind, id, reason)
        _note(mind, tx, digest(task.id, task.failures, tx.now), task, ok=False, output=task.last_failure)
    return task


def is_unrecorded(task: Task) -> bool:
    return task.has_ended != bool(task.episode)


def record(mind: Mind, id: str) -> Task:
    """Give an ended task its one episode and event, and let it close loops and settle its insight."""
    with mind.transaction() as tx:
        task = mind.store.find(TASKS, id)
        if not is_unrecorded(task):
            return task
        if not task.has_ended:
            return tx.change(TASKS, id, "recorded", "reopened", unset=["episode", "ended_at", "result"])
        episode = _keep_episode(mind, task)
        _note(mind, tx, episode, task, ok=task.state == "done" or None, output=task.result)
        tx.before_log.append(lambda: acceptance.withdraw(mind, task))
        if task.state == "done":
            _close_loops(mind, task)
        if task.insight and mind.store.get(insights.INSIGHTS, task.insight):
            insights.silence(mind, task.insight, f"its task {task.id} was {task.state}")
        fields = {"episode": episode, "ended_at": task.ended_at or tx.now}
        return tx.change(TASKS, id, "recorded", f"kept as episode {episode}", set=fields, once=episode)


def _keep_episode(mind: Mind, task: Task) -> str:
    # Two machines that see the same ending agree on the id. A task that was reopened takes the next.
    ids = (digest("ending", task.id, number) for number in count())
    id = next(id for id in ids if mind.store.get(episodes.EPISODES, id) is None)
    return episodes.keep(mind, _draft(id, task))


def correct_episode(mind: Mind, task: Task) -> None:
    """Where two clones ended a task differently, make its episode tell the ending that won."""
    entry = mind.store.get(episodes.EPISODES, task.episode) if task.has_ended and task.episode else None
    if entry and entry.state == "kept":
        episode = keeping.prepare(_draft(entry.id, task), mind.now())
        if episode.hash != entry.hash:
            keeping.supersede(mind, episode, f"its task {task.id} ended otherwise")


def _draft(id: str, task: Task) -> episodes.Draft:
    parts = [
        f"Task {task.state}: {task.text}",
        task.result and f"Result: {task.result}",
        task.last_failure and f"Failed tries: {task.failures}. The last: {task.last_failure}",
    ]
    text = "\n\n".join(filter(None, parts))
    return episodes.Draft(id=id, text=text, saved_at=task.ended_at, source=SOURCE, labels=("task", task.id))


def _close_loops(mind: Mind, task: Task) -> None:
    if task.loop and mind.store.get(loops.LOOPS, task.loop) and loops.follow(mind, task.loop).is_live:
        loops.close(mind, task.loop, task.result or task.title, by=task.id)
    loops.close_by_task(mind, task.id, task.title, task.result or "")


def _note(mind: Mind, tx: Transaction, id: str, task: Task, *, ok: bool | None, output: str | None) -> None:
    event = {"id": id, "kind": "task", "text": task.title, "ok": ok, "output": output}
    tx.before_log.append(lambda: observe(mind, [event | {"ref": task.id, "source": SOURCE}]))
