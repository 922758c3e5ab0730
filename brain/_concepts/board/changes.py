"""Moving tasks about the board. What follows from an ending or a failure is in `_flows/work`."""

from collections.abc import Iterator
from itertools import count

from msgspec.structs import replace

from brain._concepts.board import acceptance
from brain._concepts.board.model import TASKS, BoardSettings, Task, rest_after
from brain._senses.errors import InputError
from brain._senses.events import digest
from brain._senses.mask import mask
from brain._senses.text import clip, one_line, visible
from brain._store.mind import Mind

TITLE_LIMIT = 300
NOTES_LIMIT = 8_000
RESULT_LIMIT = 1_000


def listed(mind: Mind) -> list[Task]:
    """The open tasks, in the user's order."""
    return sorted(mind.store.items(TASKS), key=lambda task: (-task.priority, task.position))


def runnable(mind: Mind) -> list[Task]:
    """The tasks that may be handed to an agent now."""
    ready = (task for task in listed(mind) if task.state == "ready" and not task.rests(mind.now()))
    return [task for task in ready if acceptance.is_accepted(mind, task)]


def add(mind: Mind, draft: Task) -> Task:
    """Put a task on the board under an id of its own, unless the same one is still open."""
    draft = replace(draft, title=_title(draft.title), notes=_notes(draft.notes))
    if not acceptance.speaks_for_user(mind):
        draft = replace(draft, state="proposed")
    with mind.transaction():
        alike = series(mind, draft, draft.text)
        task = next(task for task in alike if task.text == draft.text and not task.has_ended)
        task = place(mind, task)
        return accept(mind, task.id) if draft.state == "ready" else task


def series(mind: Mind, draft: Task, key: str) -> Iterator[Task]:
    """Each task that was made for `key`, and then the draft under the next free id."""
    for number in count():
        id = digest("task", key, number)
        if (task := mind.store.get(TASKS, id)) is None:
            yield replace(draft, id=id)
            return
        yield task


def place(mind: Mind, task: Task) -> Task:
    """Put a task at the end of the board, unless its id is taken."""
    with mind.transaction() as tx:
        last = max((other.position for other in mind.store.items(TASKS)), default=0)
        task = replace(task, position=last + 1, created_at=tx.now)
        return tx.create(TASKS, task, "propose" if task.state == "proposed" else "add", task.title)


def accept(mind: Mind, id: str, title: str | None = None, *, shown: str | None = None) -> Task:
    """Let this task, as it now reads, be run on this machine. It also ends the task's rest."""
    if not acceptance.speaks_for_user(mind):
        raise InputError("Only the user can accept a task, and not from inside `brain run`.")
    with mind.transaction() as tx:
        task = find_open(mind, id)
        if shown not in (None, task.text):
            raise InputError(
                f"Task {task.id} reads otherwise by now. See it with: brain board show {task.id}"
            )
        title = task.title if title is None else _title(title)
        changes = {"title": title, "state": "active" if task.state == "active" else "ready"}
        task = tx.change(TASKS, task.id, "accept", title, set=changes, unset=["rests_until"])
        acceptance.grant(mind, task)
    return task


def start(mind: Mind, id: str) -> Task:
    with mind.transaction() as tx:
        task = find_open(mind, id)
        if task.state == "proposed":
            raise InputError(f"Task {task.id} is only proposed. First: brain board accept {task.id}")
        return tx.change(TASKS, task.id, "start", task.title, set={"state": "active"}, unset=["rests_until"])


def release(mind: Mind, id: str, why: str) -> Task:
    """Put a started task back, through no fault of its own."""
    with mind.transaction() as tx:
        task = mind.store.find(TASKS, id)
        if task.state != "active":
            return task
        return tx.change(
            TASKS, id, "release", f"{task.title}: {why}", set={"state": "ready"}, guard=["state"]
        )


def pause(mind: Mind, id: str) -> Task:
    """Put a task back after a report of no credit.

    From the second report on it also rests. The words may come from the task's own work, and it must not
    then hold up the others for ever.
    """
    with mind.transaction() as tx:
        task = find_open(mind, id)
        changes: dict[str, object] = {"state": "ready"} if task.state == "active" else {}
        if task.pauses:
            changes["rests_until"] = tx.now + rest_after(task.pauses, mind.settings(BoardSettings))
        return tx.change(
            TASKS, task.id, "release", f"{task.title}: no credit", set=changes, add={"pauses": 1}
        )


def fail(mind: Mind, id: str, reason: str) -> Task:
    with mind.transaction() as tx:
        task, reason = find_open(mind, id), _result(reason) or "no reason was given"
        until = tx.now + rest_after(task.failures + 1, mind.settings(BoardSettings))
        changes = {"last_failure": reason, "rests_until": until}
        if task.state == "active":
            changes["state"] = "ready"
        said = f"{task.title}: {one_line(reason)}"
        return tx.change(TASKS, task.id, "fail", said, set=changes, unset=["pauses"], add={"failures": 1})


def end(mind: Mind, id: str, state: str, result: str) -> Task:
    with mind.transaction() as tx:
        task = mind.store.find(TASKS, id)
        if task.state == state:
            return task
        task = find_open(mind, id)
        # The result is set even if there is none, or another clone's ending would lend it one.
        changes = {"state": state, "ended_at": tx.now, "result": _result(result) if result else task.result}
        type = "done" if state == "done" else "cancel"
        return tx.change(TASKS, task.id, type, task.title, set=changes, unset=["rests_until", "episode"])


def find_open(mind: Mind, id: str) -> Task:
    task = mind.store.find(TASKS, id)
    if task.has_ended:
        raise InputError(f"Task {task.id} is already {task.state}. To do it again, add it again.")
    return task


def _title(text: str) -> str:
    title = one_line(text, TITLE_LIMIT + 1)
    if not title or len(title) > TITLE_LIMIT:
        raise InputError(f"A task needs a title of 1 to {TITLE_LIMIT} characters. More can go in its notes.")
    return mask(title)


def _notes(text: str | None) -> str | None:
    if len(text or "") > NOTES_LIMIT:
        raise InputError(f"A task's notes hold up to {NOTES_LIMIT:,} characters. Name a file for the rest.")
    return mask(visible(text or "")).strip() or None


def _result(text: str) -> str:
    masked = mask(visible(clip(text, 4 * RESULT_LIMIT)))  # Before the last cut, which could halve a secret.
    return clip(masked.strip(), RESULT_LIMIT)
