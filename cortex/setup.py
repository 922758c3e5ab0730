"""`brain setup`."""

import os
import shlex
from collections.abc import Iterator

import click

from brain import Machine
from brain._api.machine import Setup
from brain._app.setup.overview import Highlights
from brain._app.status import Recurring
from brain._senses import find
from brain._senses.secrets.mask import mask
from brain._senses.text import count, one_line
from cortex._command import FAILED, OK, Result, command, shared
from cortex._installing import changes
from cortex._options import confirm, would_ask, yes_option
from cortex._output import echo, progress_bar, warn
from cortex._show import bold, columns, dim

MACHINE_LESSONS = 3
WIDTH = 84


@command("setup", example="brain setup\nbrain setup --undo", dry_run=True, opens=False)
@click.option("--repair/--no-repair", default=None, help="Cure the shell and repair calls. On at first.")
@click.option("--undo", is_flag=True, help="Put every host's files back. The brains stay.")
@yes_option
def main(repair: bool | None, undo: bool, yes: bool) -> Result:
    """Set up every agent and project on this machine.

    It installs hooks in each host's user settings, and learns from every project's past sessions. A project
    without a brain gets one in your data folder. It shows its changes and asks first. Safe to repeat, and to
    interrupt. --dry-run shows each diff.
    """
    machine, dry = Machine(), bool(shared("dry_run"))
    if asking := would_ask(yes):
        planned = machine.undo(dry_run=True) if undo else machine.setup(repair=repair, dry_run=True)
        echo("\n".join([*_changes(planned), *planned.problems, *([] if undo else _plan(planned))]), err=True)
    confirm("Go ahead?", yes)
    if undo:
        done = machine.undo(dry_run=dry)
    else:
        try:
            with progress_bar("Learning from past sessions") as progress:
                done = machine.setup(repair=repair, dry_run=dry, progress=progress)
        except KeyboardInterrupt:
            echo("Stopped. `brain setup` goes on from here.", err=True)
            raise
    for problem in done.problems:
        warn(problem)
    lines = [] if asking else [*_changes(done)]
    if undo:
        lines += [
            *_steps(done),
            f"The brains stay, in {mask(find.data_folder())}: `brain projects` lists them.",
        ]
    else:
        lines += _plan(done) if dry else _screen(done)
    return Result(done, lines, FAILED if undo and done.problems else OK)


def _changes(setup: Setup) -> list[str]:
    return [*changes(*setup.hosts)] or ["No host's files need a change."]


def _plan(setup: Setup) -> Iterator[str]:
    yield f"It learns from {_extent(setup)}."
    yield f"A project without a brain gets one in {mask(find.projects_folder())}."


def _extent(setup: Setup) -> str:
    sessions = sum(each.sessions for each in setup.projects)
    return f"{count(sessions, 'past session')} in {count(len(setup.projects), 'project')}"


def _screen(setup: Setup) -> Iterator[str]:
    yield f"\nLearned from {_extent(setup)}." if setup.projects else "\nFound no past sessions to learn from."
    if setup.homeless:
        yield dim(f"Passed over {count(setup.homeless, 'transcript')}: no project, excluded, or gone.")
    if setup.lessons:
        yield f"\n{bold('This machine')}  {dim(count(len(setup.lessons), 'lesson') + ' for every project')}"
        yield from (f"  {one_line(text, WIDTH + 24)}" for text in setup.lessons[:MACHINE_LESSONS])
    telling = [each for each in setup.projects if each.rules or each.mistakes]
    for project in telling:
        yield f"\n{bold(mask(project.path))}  {dim(count(project.sessions, 'session'))}"
        rows = [_row("You said", each) for each in project.rules]
        rows += [_row("Failed", each) for each in project.mistakes]
        yield from (f"  {line}" for line in columns(rows))
    yield ""
    yield from _steps(setup)
    is_idle = not (setup.hosts or setup.problems)
    yield f"{bold('Next:')} {'install an agent, and run `brain setup` again' if is_idle else _next(telling)}"


def _row(verb: str, item: Recurring) -> tuple[str, str, str]:
    return (
        dim(f"{verb} {item.times}×"),
        dim(item.cost.time if item.cost.seconds else ""),
        one_line(item.text, WIDTH),
    )


def _steps(setup: Setup) -> Iterator[str]:
    return (f"{bold(f'Your step for {each.host}:')} {step}" for each in setup.hosts for step in each.steps)


def _next(projects: list[Highlights]) -> str:
    waiting = [each for each in projects if each.decisions]
    if not projects:
        return "start a new session of your agent. After it: brain doctor"
    path = (waiting or projects)[0].path
    below = os.path.relpath(path, find.home()) if path.startswith(find.home() + os.sep) else ""
    place = f"~/{shlex.quote(below)}" if below else shlex.quote(path)
    return f"cd {place} && brain {'inbox' if waiting else 'lessons'}"


if __name__ == "__main__":
    main()
