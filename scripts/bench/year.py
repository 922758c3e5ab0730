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
from itertools import product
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


def measure(copies: dict[int, tuple[Path, datetime]], invent: Inventor) -> None:
    """Print each command's time on each day's copy of the brain. They take turns, to share any noise."""
    times: dict[str, dict[int, list[int]]] = {command: {day: [] for day in copies} for command in COMMANDS}
    for number, command, (day, (path, now)) in product(range(RUNS), COMMANDS, copies.items()):
        (clock := Clock()).advance(now)
        task = Brain.open(path, clock=clock).board.add(f"Errand {number}").id
        words = [word.format(invent.text(3), task=task) for word in command.split()]
        env = os.environ | {"BRAIN_ROOT": str(path), "BRAIN_NOW": now.isoformat()}
        times[command][day].append(_cpu_time(words, env))
    for command, by_day in times.items():
        print(json.dumps({"what": command} | {f"day {day}": min(found) for day, found in by_day.items()}))
    sizes = {f"day {day}": _largest_state_file(path) // 1000 for day, (path, _) in copies.items()}
    print(json.dumps({"what": "largest state file, kB"} | sizes))


def _largest_state_file(root: Path) -> int:
    paths = (path for path in root.glob("*/*.json*") if path.parent.name not in ("local", "mutations"))
    return max(path.stat().st_size for path in paths)


def _cpu_time(words: list[str], env: dict[str, str]) -> int:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([Path(sys.executable).with_name("brain"), *words], env=env, capture_output=True)
    if done.returncode > 1:
        raise SystemExit(done.stderr.decode())
    return round(1000 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before))


def main(days: int, keep: Path | None) -> None:
    clock, invent, copies = Clock(), Inventor(1), dict[int, tuple[Path, datetime]]()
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
                copies[day] = shutil.copytree(brain.path, Path(home, f"day-{day}", ".brain")), clock.now
        measure(copies, invent)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--keep", type=Path, help="make the brain here, and leave it")
    main(**vars(parser.parse_args()))
