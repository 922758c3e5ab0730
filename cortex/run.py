"""`brain run`."""

from collections.abc import Iterator
from functools import partial

import click

from brain import Brain
from brain._senses.text import clip, one_line
from brain._work.runs import Run
from cortex._command import NO, OK, Result, command
from cortex._output import echo
from cortex._show import bold, dim, stop_line


@command(
    "run",
    example='brain run --agent "claude -p" --check "make test"\nbrain --brain ~/shop run --if-pulse',
    dry_run=True,
)
@click.option("--agent", metavar="COMMAND", help="It gets the prompt on stdin, or in place of {prompt}.")
@click.option("--check", metavar="COMMAND", help="Its exit status decides whether a task worked.")
@click.option("--fallback", metavar="COMMAND", help="The agent to use while the first has no credit.")
@click.option(
    "--if-pulse", is_flag=True, help="Run only if `brain pulse` would wake, and else print nothing."
)
@click.option("--reset", is_flag=True, help="Lift a tripped breaker now, and begin a new session.")
def main(
    brain: Brain, agent: str | None, check: str | None, fallback: str | None, if_pulse: bool, reset: bool
) -> Result:
    """Have your agent work through the board, within limits.

    It runs the tasks that you added or accepted on this machine, and exits 1 if something stopped it.
    The commands can also stand under `run:` in ~/.config/plainbrain/config.yaml. No shell reads them.
    """
    progress = partial(echo, err=True)
    run = brain.run(agent, check=check, fallback=fallback, if_pulse=if_pulse, reset=reset, progress=progress)
    if if_pulse and not (run.attempts or run.plan):
        return Result(run)
    return Result(run, _lines(run), NO if run.stop and run.stop.breaker != "idle" else OK)


def _lines(run: Run) -> Iterator[str]:
    planned = [(turn.task, turn.prompt) for turn in run.plan if turn.task]
    for number, (task, _) in enumerate(planned, 1):
        yield f"{bold(f'{number}.')} {dim(task.id)} {one_line(task.title)}"
    for task, prompt in planned:
        yield bold(f"\n──── Prompt for {task.id} ────\n") + prompt
    for each in run.attempts:
        yield f"{bold(each.outcome.ljust(9))}  {dim(each.task)}  {one_line(each.title, 100)}"
        if each.outcome != "done":
            yield dim(f"           {one_line(clip(each.detail, 200))}")
    if run.stop:
        yield stop_line(run.stop)


if __name__ == "__main__":
    main()
