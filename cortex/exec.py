"""`brain exec`."""

import sys

import click

from brain import Brain
from cortex._command import Result, command, named_brain, shared


@command("exec", example="brain exec reflex:backup -- ./backup.sh --full", opens=False)
@click.argument("id")
@click.argument("words", metavar="-- COMMAND...", nargs=-1, required=True)
def main(id: str, words: tuple[str, ...]) -> Result:
    """Run a job as it is, and record its outcome.

    The job's output and status pass through, and it runs even if the brain cannot be written. ID is the
    pathway that takes the outcome. An unbroken run of successes is logged once a day. With --json, all of
    the job's output goes to stderr.
    """
    stdout = sys.stderr if shared("json") else sys.stdout
    job = Brain.run_job(id, words, stdout=stdout.buffer, stderr=sys.stderr.buffer, path=named_brain())
    return Result(
        {"id": id, "exit_code": job.exit_code, "duration_ms": job.duration_ms}, status=job.exit_code
    )


if __name__ == "__main__":
    main()
