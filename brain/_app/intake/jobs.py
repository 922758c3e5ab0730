"""Running a job as if nothing stood in between, and recording how it went."""

import os
import shlex
import signal
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from time import monotonic
from typing import IO

from msgspec import Struct
from msgspec.structs import asdict

from brain._app.checks import observe
from brain._core.brain import OpenBrain
from brain._features.pathways import changes
from brain._features.pathways.model import BY_JOB
from brain._senses.process import runnable
from brain._senses.secrets.mask import mask, mask_words
from brain._senses.system import this_system

_KEPT_BYTES = 16_000
_QUIET_SECONDS = 0.25


class Job(Struct, frozen=True):
    """A command that was run, and how it went."""

    command: str
    exit_code: int  # As a shell gives it: 127 if there is no such program, 128 + n after signal n.
    duration_ms: int
    output: str  # The end of what it printed, errors last.


def run(command: Sequence[str], stdout: IO[bytes], stderr: IO[bytes]) -> Job:
    """Run a command, passing its output and our signals through, and return how it went."""
    started = monotonic()
    try:
        status, output = _run(command, stdout, stderr)
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        cause = "command not found" if missing and os.sep not in command[0] else error.strerror
        status, output = 127 if missing else 126, f"{command[0]}: {cause}\n"
        stderr.write(output.encode(errors="replace"))
    return Job(shlex.join(mask_words(command)), status, round(1000 * (monotonic() - started)), output)


def record(brain: OpenBrain, id: str, job: Job) -> None:
    """Record a job's run as an event, and as an outcome of the pathway `id`.

    Every failure counts, but a run of successes is one outcome a day.
    """
    ok = job.exit_code == 0
    event = {
        "kind": "command",
        "id": os.urandom(8).hex(),
        "source": id,
        "cwd": os.getcwd(),
        "os": this_system(),
    }
    observe(brain, [event | asdict(job)])
    with brain.acting_as(BY_JOB), brain.transaction() as tx:
        pathway = changes.ensure(brain, id)
        today = pathway.last_fired is not None and pathway.last_fired.date() == tx.now.date()
        if not (ok and today and pathway.recent[-1:] == (1,)):
            changes.record(brain, id, ok=ok, note="" if ok else _failure_note(job))


def _failure_note(job: Job) -> str:
    last_line = mask(job.output).strip().rpartition("\n")[2]
    return f"exit {job.exit_code}: {last_line}" if last_line else f"exit {job.exit_code}"


class _Tee(threading.Thread):
    """Passes one stream on as it comes, and keeps its end."""

    def __init__(self, source: IO[bytes] | None, sink: IO[bytes]) -> None:
        super().__init__(daemon=True)
        assert source
        self._source, self._sink = source, sink
        self._idle_since: float | None = monotonic()
        self.tail = b""
        self.start()

    def run(self) -> None:
        # If the reader goes away, closing the source lets the job find out in the usual way.
        with self._source, suppress(OSError):
            while chunk := os.read(self._source.fileno(), 65_536):
                self._idle_since, self.tail = None, (self.tail + chunk)[-_KEPT_BYTES:]
                self._sink.write(chunk)
                self._sink.flush()
                self._idle_since = monotonic()

    def drain(self) -> None:
        """Wait for the end, or for silence: a daemon that the job left behind may hold the stream open."""
        while self.is_alive():
            began = monotonic()
            self.join(_QUIET_SECONDS)
            if self._idle_since is not None and self._idle_since < began:
                return


def _run(command: Sequence[str], stdout: IO[bytes], stderr: IO[bytes]) -> tuple[int, str]:
    with _caught_signals() as caught:
        process = subprocess.Popen(runnable(command), stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        threading.Thread(target=_forward, args=(caught, process), daemon=True).start()
        tees = [_Tee(process.stdout, stdout), _Tee(process.stderr, stderr)]
        status = process.wait()
    for tee in tees:
        tee.drain()
    output = b"\n".join(tee.tail.rstrip() for tee in tees if tee.tail).decode(errors="replace")
    return 128 - status if status < 0 else status, output


def _forward(caught: "SimpleQueue[int]", process: subprocess.Popen[bytes]) -> None:
    while number := caught.get():
        # A terminal has sent Ctrl-C to the job already, and on Windows nothing else can.
        if number != signal.SIGINT or not (os.isatty(0) or os.name == "nt"):
            process.send_signal(number)


@contextmanager
def _caught_signals() -> Iterator["SimpleQueue[int]"]:
    """The signals that would end this process, from before the job starts. A 0 follows the last."""
    caught: SimpleQueue[int] = SimpleQueue()
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]  # As under nohup.
    handlers = {number: signal.signal(number, lambda sent, _: caught.put(sent)) for number in heeded}
    try:
        yield caught
    finally:
        caught.put(0)
        for number, handler in handlers.items():
            signal.signal(number, handler)
