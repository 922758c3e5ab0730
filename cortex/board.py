"""`brain board`."""

from datetime import datetime

import click

from brain import Brain
from brain._senses import clock
from brain._senses.text import count, one_line
from brain._work.model import Task
from cortex._command import NO, Result
from cortex._group import group
from cortex._options import When, finished_option
from cortex._output import echo
from cortex._show import bold, columns, dim, facts, moment, nothing, stop_line


@group("board")
def main() -> None:
    """Keep the tasks that you or an agent will work on."""


@main.command("add", example='brain board add "Retry uploads in src/sync.py" --priority 1', dry_run=True)
@click.argument("title", nargs=-1, required=True)
@click.option("--notes", default="", help="More about it, for the agent's prompt.")
@click.option("--priority", type=click.IntRange(-1000, 1000), default=0, help="Higher goes first.")
@click.option("--loop", metavar="ID", help="The loop that closes when it is done.")
@click.option("--propose", is_flag=True, help="Leave it for the user to accept. An agent should use this.")
def add(
    brain: Brain, title: tuple[str, ...], notes: str, priority: int, loop: str | None, propose: bool
) -> Result:
    """Add a task."""
    task = brain.board.add(" ".join(title), notes=notes, priority=priority, loop=loop, propose=propose)
    return _said(task, "Proposed" if task.state == "proposed" else "Added")


@main.command("list", example="brain board list --finished")
@finished_option("done and cancelled")
def list_(brain: Brain, finished: bool) -> Result:
    """List the open tasks."""
    tasks = brain.board.list(finished=finished)
    rows = [(dim(t.id), bold(_state(t)), one_line(t.title, 100), dim(_remarks(brain, t))) for t in tasks]
    empty = nothing("tasks", "Add one: brain board add TITLE", finished=finished)
    return Result(tasks, columns(rows) or empty)


@main.command("show", example="brain board show 3f2a")
@click.argument("id")
def show(brain: Brain, id: str) -> Result:
    """Show one task in full."""
    task = brain.board.get(id)
    details = {
        "state": ", ".join(filter(None, (task.state, _remarks(brain, task)))),
        "goal": task.goal,
        "loop": task.loop,
        "insight": task.insight,
        "question": task.question,
        "answer": task.answer,
        "last failure": task.last_failure,
        "result": task.result,
        "episode": task.episode,
    }
    return Result(task, [f"{bold(task.id)} {task.text}", "", *facts(details)])


@main.command("accept", example="brain board accept 3f2a", dry_run=True)
@click.argument("id")
def accept(brain: Brain, id: str) -> Result:
    """Let a task, as it now reads, be run on this machine.

    This also ends its rest after a failure, or its wait.
    """
    task = brain.board.accept(id)
    return Result(task, f"Accepted {task.id}: {task.text}")


@main.command("start", example="brain board start 3f2a", dry_run=True)
@click.argument("id")
def start(brain: Brain, id: str) -> Result:
    """Mark a task as being worked on, so that no run takes it."""
    return _said(brain.board.start(id), "Started")


@main.command(
    "wait", example='brain board wait 3f2a "Is 9:00 all right?" --for Dana --until 3d', dry_run=True
)
@click.argument("id")
@click.argument("question", nargs=-1)
@click.option("--for", "person", default="", metavar="PERSON", help="Who has to answer, if not you.")
@click.option(
    "--until", type=When(ahead=True), help="When it goes on by itself: a date, tomorrow or 3d (UTC)."
)
def wait(brain: Brain, id: str, question: tuple[str, ...], person: str, until: datetime | None) -> Result:
    """Set a task aside for a person or until a date.

    No run takes it and it wakes nobody. Its question is in `brain inbox`, where an answer ends the wait.
    """
    task = brain.board.wait(id, " ".join(question), person=person, until=until)
    return Result(task, f"Task {task.id} waits {task.wait}: {one_line(task.title)}")


@main.command("done", example='brain board done 3f2a "It retries twice"', free_text=True, dry_run=True)
@click.argument("id")
@click.argument("result", nargs=-1)
def done(brain: Brain, id: str, result: tuple[str, ...]) -> Result:
    """End a task, and close the loops that it answers."""
    task = brain.board.done(id, " ".join(result))
    if not task.has_ended:
        return Result(task)
    closed = [loop for loop in brain.loops.list(finished=True) if loop.resolved_by == task.id]
    lines = [f"Closed loop {loop.id}: {one_line(loop.question)}" for loop in closed]
    return Result(task, [f"Done {task.id}: {one_line(task.title)}", *lines])


@main.command("cancel", example='brain board cancel 3f2a "Not needed"', free_text=True, dry_run=True)
@click.argument("id")
@click.argument("reason", nargs=-1)
def cancel(brain: Brain, id: str, reason: tuple[str, ...]) -> Result:
    """End a task without doing it."""
    return _said(brain.board.cancel(id, " ".join(reason)), "Cancelled")


@main.command("next", example='prompt=$(brain board next) && my-agent "$prompt"', dry_run=True)
def next_(brain: Brain) -> Result:
    """Start the next task and print its prompt.

    This is for an agent that runs its own loop. It exits 1 if nothing is ready or a breaker has tripped,
    and says which on stderr.
    """
    turn = brain.board.next()
    if turn.stop:
        echo(stop_line(turn.stop), err=True)
        return Result(turn, status=NO)
    return Result(turn, turn.prompt)


@main.command("fail", example='brain board fail 3f2a "The tests hang"', free_text=True, dry_run=True)
@click.argument("id")
@click.argument("reason", nargs=-1)
def fail(brain: Brain, id: str, reason: tuple[str, ...]) -> Result:
    """Count a failed try, after which the task rests.

    One that keeps failing goes to the inbox. If REASON is a provider's message that there is no
    credit, work pauses and the task is not blamed.
    """
    before, task = brain.board.get(id), brain.board.fail(id, " ".join(reason))
    if task.failures == before.failures:
        return Result(task, "That reads as no credit, so work is paused and the task is not blamed.")
    return Result(task, f"Failed {task.id}: {one_line(task.title)} ({_remarks(brain, task)})")


def _state(task: Task) -> str:
    return "waiting" if task.waits(clock.now()) else task.state


def _said(task: Task, verb: str) -> Result:
    return Result(task, f"{verb} {task.id}: {one_line(task.title)}")


def _remarks(brain: Brain, task: Task) -> str:
    remarks = []
    if task.priority:
        remarks.append(f"priority {task.priority}")
    if task.failures:
        remarks.append(count(task.failures, "failure"))
    if task.waits(clock.now()):
        remarks.append(f"waits {task.wait}")
    if task.rests_until and task.rests(clock.now()):
        remarks.append(f"rests until {moment(task.rests_until)} UTC")
    if task.state == "ready" and not brain.board.is_accepted(task.id):
        remarks.append("not accepted on this machine")
    return ", ".join(remarks)


if __name__ == "__main__":
    main()
