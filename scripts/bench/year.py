"""Simulate an assistant's year, and time the everyday commands after its first month and at its end.

    python scripts/bench/year.py [--days 365]

Each day has 20 mails, 5 notes, 5 errands, 3 questions, 6 facts (4 replace an older value), 4 nightly jobs and
a skill that is never used again. A time is the least CPU time of a whole process in three runs, in ms.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import warnings
from datetime import UTC, datetime, timedelta
from pathlib import Path

from common import Clock
from synthetic import Inventor

from brain import Brain, BrainWarning

MONTH = 30
RUNS = 3
TICK_EVERY = 5  # Days.
# `{}` differs in each run, and `{task}` is an open task.
COMMANDS = (
    "status",
    "context",
    "context --for {}",
    "recall {}",
    "pulse --peek",
    "note {}",
    "remember {}",
    "record habit:read-first yes",
    "statements add -s {} -p status -o new",
    "board done {task}",
    "tick",
)


def live_a_day(brain: Brain, day: int, invent: Inventor) -> None:
    brain.memory.ingest({"text": invent.text(80), "speaker": "Ana", "labels": ["mail"]} for _ in range(20))
    # In one batch, since a sync to disk for each would take most of the benchmark's time.
    with brain._brain.transaction():
        for _ in range(3):
            brain.loops.close(brain.loops.open(f"When is the {invent.text(3)}?").id, invent.text(8))
        for _ in range(5):
            brain.board.done(brain.board.add(f"Order {invent.text(5)}").id, invent.text(20))
        for number in range(4):
            brain.statements.add(
                subject=f"order {(day * 4 + number) % 40}", predicate="status", object=f"step {day}"
            )
            brain.record(f"skill:nightly-{number}", ok=(day + number) % 20 != 0)
        for _ in range(2):
            brain.statements.add(invent.text(10))
        brain.record(f"skill:errand-{day}", ok=True)
    brain.loops.open(f"Who is the {invent.text(3)}?")
    brain.observe({"kind": "note", "text": invent.text(15)} for _ in range(5))
    if day % TICK_EVERY == 0:
        brain.tick()


def measure(brain: Brain, clock: Clock, invent: Inventor) -> dict[str, int]:
    """Each command's time on a copy of the brain, and the size of its largest state file."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Brain.open(shutil.copytree(brain.path, Path(folder, ".brain")), clock=clock)
        env = os.environ | {"BRAIN_ROOT": str(copy.path), "BRAIN_NOW": clock.now.isoformat()}
        tasks = [copy.board.add(f"Errand {number}").id for number in range(RUNS)]
        times: dict[str, list[int]] = {command: [] for command in COMMANDS}
        for task in tasks:
            for command in COMMANDS:
                words = [word.format(invent.text(3), task=task) for word in command.split()]
                times[command].append(_cpu_time(words, env))
    paths = [path for path in brain.path.glob("*/*.json*") if path.parent.name not in ("local", "mutations")]
    largest = max(path.stat().st_size for path in paths) // 1000
    return {command: min(found) for command, found in times.items()} | {"largest state file, kB": largest}


def _cpu_time(words: list[str], env: dict[str, str]) -> int:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([Path(sys.executable).with_name("brain"), *words], env=env, capture_output=True)
    if done.returncode > 1:
        raise SystemExit(done.stderr.decode())
    return round(1000 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before))


def main(days: int, keep: Path | None) -> None:
    clock, invent, figures = Clock(), Inventor(1), []
    with (
        tempfile.TemporaryDirectory() as home,
        warnings.catch_warnings(action="ignore", category=BrainWarning),
    ):
        os.environ.update(HOME=home, XDG_CONFIG_HOME=f"{home}/config", XDG_DATA_HOME=f"{home}/data")
        clock.advance(datetime(2026, 1, 1, 9, tzinfo=UTC))
        brain = Brain.init(keep or Path(home, ".brain"), clock=clock)
        for day in range(1, days + 1):
            clock.advance(clock.now + timedelta(days=1))
            live_a_day(brain, day, invent)
            if day in (MONTH, days):
                figures.append(measure(brain, clock, invent))
    for name in figures[0]:
        print(json.dumps({"what": name, f"day {MONTH}": figures[0][name], f"day {days}": figures[-1][name]}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--keep", type=Path, help="make the brain here, and leave it")
    main(**vars(parser.parse_args()))
