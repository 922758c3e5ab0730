"""Measure every budget on an invented brain of the usual size, and on one ten times as large.

    python scripts/bench/budgets.py [--scale 1 10] [--runs 15] [--keep FOLDER]

Each figure is the best wall time of a whole process, over the best of its yardstick, run in turn with it.
Exits 1 if a budget is missed.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import orjson
from synthetic import NOW, Inventor

BIN = Path(sys.executable).parent
# Each index, the lines that it is built from, and a command that needs it.
INDEXES = {
    "index.sqlite": ("mutations/*.jsonl", "record", "habit:bench", "true"),
    "episodes.sqlite": ("memory/episodes/*.jsonl", "recall", "anything"),
    "activity.sqlite": ("local/activity/*.jsonl", "note", "anything"),
}
# Peak memory is inherited across exec, so each command is started by a small process, not by this large one.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - start} {usage.ru_maxrss / (2**20 if sys.platform == 'darwin' else 2**10)}")
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0


class Budget(NamedTuple):
    name: str
    run: Callable[[], Cost]
    yardstick: Callable[[], Cost]
    ratios: tuple[float, float]  # At the usual size, and at ten times that.
    megabytes: float | None = None
    slow: bool = False


class Bench:
    def __init__(self, folder: Path, scale: int) -> None:
        self.folder, self.inventor, self.project = folder, Inventor(scale), folder / "project"
        self.root = self.project / ".brain"
        if not (built := folder / "built").exists():
            self.inventor.build(built)
        if not (folder / "events.jsonl").exists():
            with (folder / "events.jsonl").open("wb") as file:
                events = Inventor(scale).events(self.inventor.size["events"], NOW - timedelta(days=28), NOW)
                file.writelines(orjson.dumps(event) + b"\n" for event in events)
        for name in ("project", "other"):
            shutil.rmtree(folder / name, ignore_errors=True)
        shutil.copytree(built, self.root)
        self.git("clone", "--quiet", str(self.root), str(folder / "other"))
        self.brain("tick")

    def budgets(self) -> Iterator[Budget]:
        bare = partial(self.start, sys.executable, "-c", "pass")
        floor = partial(self.start, sys.executable, "-c", "import click, orjson, filelock")
        for event in ("PreToolUse", "PostToolUse"):
            yield Budget(f"hook, {event}", partial(self.hook, event), bare, (3, 3.5))
        for words in (["record", "habit:bench", "true"], ["status"], ["context"]):
            yield Budget(words[0], partial(self.brain, *words), floor, (1.5, 2), 60)
            yield Budget(f"{words[0]} after a pull", partial(self.after_pull, *words), floor, (1.5, 2), 60)
        yield Budget("tick, nothing new", self.idle_tick, floor, (2, 3))
        yield Budget("tick after 500 events", self.busy_tick, floor, (5, 10))
        yield Budget("recall", lambda: self.brain("recall", self.inventor.text(6)), floor, (3, 6))
        events = partial(parse, [self.folder / "events.jsonl"])
        yield Budget("import", self.fresh_import, events, (40, 40), 150, slow=True)
        for index, (sources, *words) in INDEXES.items():
            lines = partial(parse, list(self.root.glob(sources)))
            yield Budget(
                f"rebuilding {index}", partial(self.cold, index, *words), lines, (40, 40), 150, slow=True
            )

    def start(self, *command: str | Path, stdin: bytes = b"") -> Cost:
        launch = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
        done = subprocess.run(launch, cwd=self.project, input=stdin, capture_output=True)
        if done.returncode:
            sys.exit(f"{command} failed: {done.stderr.decode()}")
        return Cost(*map(float, done.stdout.split()[-2:]))

    def brain(self, *words: str) -> Cost:
        return self.start(BIN / "brain", *words)

    def git(self, *words: str) -> None:
        identity = ["-c", "user.name=bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0"]
        subprocess.run(["git", *identity, *words], cwd=self.root, check=True, capture_output=True)

    def hook(self, event: str) -> Cost:
        payload = {
            "hook_event_name": event,
            "session_id": "bench",
            "cwd": str(self.project),
            "tool_name": "Bash",
        }
        call = {
            "tool_use_id": os.urandom(8).hex(),
            "tool_input": {"command": "git status --short | head -20"},
        }
        response = {"tool_response": {"stdout": self.inventor.text(40)}}
        return self.start(
            BIN / "brain-hook", "claude-code", stdin=json.dumps(payload | call | response).encode()
        )

    def after_pull(self, *words: str) -> Cost:
        other = str(self.folder / "other")
        for command in (["record", "habit:bench", "false"], ["tick"]):
            self.brain("--brain", other, *command)
        self.brain("tick")
        self.git("pull", "--no-rebase", "--no-edit", other, "main")
        return self.brain(*words)

    def idle_tick(self) -> Cost:
        self.brain("tick")
        return self.brain("tick")

    def busy_tick(self) -> Cost:
        """An hour later each time, so that every step is due."""
        now = datetime.fromisoformat(os.environ["BRAIN_NOW"]) + timedelta(hours=1)
        os.environ["BRAIN_NOW"] = now.isoformat()
        events = self.inventor.events(500, now - timedelta(hours=1), now - timedelta(minutes=35))
        lines = (
            orjson.dumps(event | {"id": os.urandom(12).hex(), "session": f"{now:%d%H}{n // 100}"})
            for n, event in enumerate(events)
        )
        self.start(BIN / "brain", "import", "-", stdin=b"\n".join(lines))
        return self.brain("tick")

    def fresh_import(self) -> Cost:
        shutil.rmtree(fresh := self.folder / "fresh", ignore_errors=True)
        self.brain("init", str(fresh))
        return self.brain("--brain", str(fresh), "import", str(self.folder / "events.jsonl"))

    def cold(self, index: str, *words: str) -> Cost:
        for path in self.root.glob(f"local/{index}*"):
            path.unlink()
        return self.brain(*words)


def parse(paths: list[Path]) -> Cost:
    start = perf_counter()
    for path in paths:
        with path.open("rb") as lines:
            for line in lines:
                orjson.loads(line)
    return Cost(perf_counter() - start)


def measure(budget: Budget, scale: int, runs: int) -> bool:
    pairs = [(budget.run(), budget.yardstick()) for _ in range(max(runs // 5, 1) if budget.slow else runs)]
    seconds, yardstick = (min(cost.seconds for cost in costs) for costs in zip(*pairs, strict=True))
    ratio, limit = seconds / yardstick, budget.ratios[scale > 1]
    megabytes = max(cost.megabytes for cost, _ in pairs)
    # Only the slow ones must stay within their memory in a larger brain.
    held = ratio <= limit and (
        megabytes <= (budget.megabytes or megabytes) or (scale > 1 and not budget.slow)
    )
    figures = f"{seconds * 1000:8.0f} ms {ratio:6.2f} × of {limit:<4} {megabytes:4.0f} MB"
    print(f"{budget.name:<28}{figures}  {'ok' if held else 'MISSED'}", flush=True)
    return held


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--scale", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--only", default="", help="measure the budgets whose name holds this")
    parser.add_argument("--keep", type=Path, help="keep the brains here, and reuse them next time")
    options = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        path = os.environ["PATH"]
        os.environ.clear()
        for scale in options.scale:
            os.environ.update(PATH=path, HOME=scratch, BRAIN_NOW=NOW.isoformat())
            bench = Bench((options.keep or Path(scratch)).absolute() / f"x{scale}", scale)
            print(f"\n{scale} × the usual size: {bench.inventor.size}")
            results += [
                measure(each, scale, options.runs) for each in bench.budgets() if options.only in each.name
            ]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
