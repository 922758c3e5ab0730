"""Moves tasks about the board, and knows which the user has accepted on this machine."""

from collections.abc import Iterator
from datetime import datetime
from hashlib import sha256
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._senses import files, find
from brain._senses.errors import InputError
from brain._senses.events import digest
from brain._senses.secrets.mask import mask
from brain._senses.text import clip, one_line, visible
from brain._store.approval import require_user, speaks_for_user
from brain._work.model import OWNER, TASKS, BoardSettings, Task, Try, retry_delay

TITLE_LIMIT = 300
NOTES_LIMIT = 8_000
RESULT_LIMIT = 1_000
_NAME_LIMIT = 60
_TRY_LIMIT = 300
_WAIT = ("waits_for", "waits_until")


def listed(brain: OpenBrain) -> list[Task]:
    """The open tasks, in the user's order."""
    return sorted(brain.store.items(TASKS), key=lambda task: (-task.priority, task.position))


def runnable(brain: OpenBrain) -> list[Task]:
    """The tasks that may be handed to an agent now."""
    now, ready = brain.now(), (task for task in listed(brain) if task.state == "ready")
    return [task for task in ready if not (task.rests(now) or task.waits(now)) and is_accepted(brain, task)]


def add(brain: OpenBrain, draft: Task) -> Task:
    """Put a task on the board under an id of its own, unless the same one is still open."""
    draft = replace(draft, title=_title(draft.title), notes=_notes(draft.notes))
    if not speaks_for_user(brain.store.actor):  # An unattended agent must not hand itself work.
        draft = replace(draft, state="proposed")
    with brain.transaction():
        alike = tasks_for_key(brain, draft, draft.text)
        task = next(task for task in alike if task.text == draft.text and not task.has_ended)
        task = place(brain, task)
        return accept(brain, task.id) if draft.state == "ready" else task


def tasks_for_key(brain: OpenBrain, draft: Task, key: str) -> Iterator[Task]:
    """Each task that was made for `key`, and then the draft under the next free id."""
    for number in count():
        id = digest("task", key, number)
        if (task := brain.store.get(TASKS, id)) is None:
            yield replace(draft, id=id)
            return
        yield task


def place(brain: OpenBrain, task: Task) -> Task:
    """Put a task at the end of the board, unless its id is taken."""
    with brain.transaction() as tx:
        last = max((other.position for other in brain.store.items(TASKS)), default=0)
        task = replace(task, position=last + 1, created_at=tx.now)
        return tx.create(TASKS, task, "propose" if task.state == "proposed" else "add", task.title)


def accept(brain: OpenBrain, id: str, title: str | None = None, *, shown: str | None = None) -> Task:
    """Let this task, as it now reads, be run on this machine. It also ends its rest or its wait."""
    require_user(brain.store.actor, "accept a task")
    with brain.transaction() as tx:
        task = find_open(brain, id)
        if shown not in (None, task.text):
            raise InputError(
                f"Task {task.id} reads otherwise by now. See it with: brain board show {task.id}"
            )
        title = task.title if title is None else _title(title)
        changes = {"title": title, "state": "active" if task.state == "active" else "ready"}
        task = tx.change(TASKS, task.id, "accept", title, set=changes, unset=["rests_until", "tries", *_WAIT])
        grant_acceptance(brain, task)
    return task


def start(brain: OpenBrain, id: str) -> Task:
    """Mark a task as being worked on. A proposed one is refused."""
    with brain.transaction() as tx:
        task = find_open(brain, id)
        if task.state == "proposed":
            raise InputError(f"Task {task.id} is only proposed. First: brain board accept {task.id}")
        if task.waits(tx.now):
            task = resume(brain, task.id)
        over = ["rests_until", *_WAIT]
        return tx.change(TASKS, task.id, "start", task.title, set={"state": "active"}, unset=over)


def wait(brain: OpenBrain, id: str, question: str, person: str, until: datetime | None) -> Task:
    """Set a task aside for a person or until a time. A question that names neither is for the user."""
    question, person = _result(question), one_line(mask(person), _NAME_LIMIT)
    if not (question or person or until):
        raise InputError("Say what it waits for: a question, a person or a date.")
    with brain.transaction() as tx:
        task = find_open(brain, id)
        if task.state == "proposed":
            raise InputError(f"Task {task.id} is only proposed. First: brain board accept {task.id}")
        if until and (until.tzinfo is None or until <= tx.now):
            raise InputError("A task can only wait until a time that is still to come, with its time zone.")
        if task.waits(tx.now) and not speaks_for_user(brain.store.actor):
            raise InputError(f"Task {task.id} is waiting already, and only the user can change that.")
        person = person or ("" if until else OWNER)
        given = {"waits_for": person, "waits_until": until, "question": question}
        changes = {name: value for name, value in given.items() if value} | {"state": "ready"}
        cleared = [name for name in (*given, "answer", "rests_until") if name not in changes]
        return tx.change(TASKS, task.id, "wait", task.title, set=changes, unset=cleared)


def resume(brain: OpenBrain, id: str, answer: str = "") -> Task:
    """End a task's wait, with a fresh count of tries. The answer goes into its next prompt."""
    require_user(brain.store.actor, "end a task's wait")
    with brain.transaction() as tx:
        task, changes = find_open(brain, id), {"answer": _result(answer)} if answer.strip() else {}
        return tx.change(
            TASKS, task.id, "resume", task.title, set=changes, unset=["rests_until", "tries", *_WAIT]
        )


def release(brain: OpenBrain, id: str, why: str) -> Task:
    """Make a started task ready again, without counting a failure."""
    with brain.transaction() as tx:
        task = brain.store.find(TASKS, id)
        if task.state != "active":
            return task
        return tx.change(
            TASKS, id, "release", f"{task.title}: {why}", set={"state": "ready"}, guard=["state"]
        )


def pause(brain: OpenBrain, id: str) -> Task:
    """Put a task back after a report of no credit.

    From the second report on it also rests. The words may come from the task's own work, and it must not
    then hold up the others for ever.
    """
    with brain.transaction() as tx:
        task = find_open(brain, id)
        changes: dict[str, object] = {"state": "ready"} if task.state == "active" else {}
        if task.pauses:
            changes["rests_until"] = tx.now + retry_delay(task.pauses, brain.settings(BoardSettings))
        return tx.change(
            TASKS, task.id, "release", f"{task.title}: no credit", set=changes, add={"pauses": 1}
        )


def fail(brain: OpenBrain, id: str, reason: str) -> Task:
    """Count a failed try. The task rests for its retry delay or, at the ceiling, is handed to the user."""
    with brain.transaction() as tx:
        task, reason = find_open(brain, id), _result(reason) or "no reason was given"
        settings = brain.settings(BoardSettings)
        tries = [*(task.tries or ()), Try(tx.now, one_line(clip(reason, _TRY_LIMIT), _TRY_LIMIT))]
        until = tx.now + retry_delay(task.failures + 1, settings)
        changes = {"last_failure": reason, "rests_until": until, "tries": tries[-settings.most_failures :]}
        if task.state == "active":
            changes["state"] = "ready"
        said = f"{task.title}: {one_line(reason)}"
        task = tx.change(TASKS, task.id, "fail", said, set=changes, unset=["pauses"], add={"failures": 1})
        if len(tries) < settings.most_failures or task.state != "ready":
            return task
        handed = {"waits_for": OWNER, "question": "It keeps failing. How should it go on?"}
        said, over = f"{task.title}: it keeps failing", ["rests_until", "waits_until", "answer"]
        return tx.change(TASKS, task.id, "hand-over", said, set=handed, unset=over)


def end(brain: OpenBrain, id: str, state: str, result: str) -> Task:
    """Set a task's state to `done` or `cancelled`, with its result."""
    with brain.transaction() as tx:
        task = brain.store.find(TASKS, id)
        if task.state == state:
            return task
        task = find_open(brain, id)
        # The result is set even if there is none, or another clone's ending would lend it one.
        changes = {"state": state, "ended_at": tx.now, "result": _result(result) if result else task.result}
        type = "done" if state == "done" else "cancel"
        return tx.change(
            TASKS, task.id, type, task.title, set=changes, unset=["rests_until", "episode", "tries", *_WAIT]
        )


def find_open(brain: OpenBrain, id: str) -> Task:
    """The task with this id or prefix. Raises InputError if it has ended."""
    task = brain.store.find(TASKS, id)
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


def is_accepted(brain: OpenBrain, task: Task) -> bool:
    """Whether the user has accepted the task's present text on this machine."""
    try:
        return _path(brain, task).read_bytes() == _hash(task.text).encode()
    except FileNotFoundError:
        return False


def grant_acceptance(brain: OpenBrain, task: Task) -> None:
    """Record that the task's present text is accepted on this machine."""
    if not brain.dry:
        files.replace(_path(brain, task), _hash(task.text).encode())


def withdraw_acceptance(brain: OpenBrain, task: Task) -> None:
    if not brain.dry:
        _path(brain, task).unlink(missing_ok=True)


def _path(brain: OpenBrain, task: Task) -> Path:
    return Path(find.config_folder(), "accepted", _hash(f"{brain.root.resolve()}\0{task.id}"))


def _hash(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()
