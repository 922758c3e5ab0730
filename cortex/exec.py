"""`brain exec`."""

import sys

import click

from brain._app.intake import jobs
from brain._app.plugins import open_brain
from brain._core.brain import recovering
from cortex._command import Result, command, named_brain, shared
from cortex._output import warn


@command("exec", example="brain exec reflex:backup -- ./backup.sh --full", opens=False)
@click.argument("id")
@click.argument("words", metavar="-- COMMAND...", nargs=-1, required=True)
def main(id: str, words: tuple[str, ...]) -> Result:
    """Run a job as it is, and record its outcome.

    The job's output and status pass through, and it runs even if the brain cannot be written. ID is the
    pathway that takes the outcome. An unbroken run of successes is logged once a day. With --json, all of
    the job's output goes to stderr.
    """
    job = jobs.run(words, (sys.stderr if shared("json") else sys.stdout).buffer, sys.stderr.buffer)
    try:
        brain = open_brain(named_brain())
        with recovering(brain):
            jobs.record(brain, id, job)
    except Exception as error:  # Whatever ails the brain, the job's own status is what its caller needs.
        warn(f"The outcome was not recorded. {error}")
    return Result(
        {"id": id, "exit_code": job.exit_code, "duration_ms": job.duration_ms}, status=job.exit_code
    )


if __name__ == "__main__":
    main()
