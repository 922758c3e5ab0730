"""Measure every budget, and print the tables of docs/benchmarks.md. Exits 1 if one is missed.

    python scripts/bench/budgets.py [--history EVENTS.jsonl...] [--scale 1 10] [--runs 15] [--keep FOLDER]

The brains are an invented one of the usual size, one ten times as large, and one learned from `--history`.
Each figure is the median time of a whole process, over that of its yardstick, run in turn with it.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter, process_time
from typing import NamedTuple

import moments
import orjson
from common import Row
from synthetic import NOW, Inventor

from brain._senses import projects
from brain._senses.hook import sessions

BIN = Path(sys.executable).parent
YARDSTICKS = {"bare": "pass", "floor": "import click, orjson, filelock"}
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
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print("\\n", time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float = 0


class Budget(NamedTuple):
    name: str
    run: Callable[[], Cost]
    yardstick: str
    ratios: tuple[float, float] | None  # At the usual size and at ten times that, if the design sets any.
    megabytes: float | None = None
    parsed: tuple[Path, ...] = ()  # The input of an import or a rebuild.


class Figure(NamedTuple):
    budget: Budget
    ratio: float
    held: bool


class Bench:
    """A project with a copy of the brain in `folder/built`, and the history that its sessions replay."""

    is_large = False

    def __init__(self, folder: Path, events: list[Row]) -> None:
        self.folder, self.events, self.project = folder, events, folder / "project"
        self.root = self.project / ".brain"
        for name in ("project", "other", "home"):
            shutil.rmtree(folder / name, ignore_errors=True)
        shutil.copytree(folder / "built", self.root)
        subprocess.run(["git", "init", "--quiet", self.project], check=True)
        os.environ["HOME"] = str(folder / "home")
        self.brain("tick")

    def budgets(self) -> Iterator[Budget]:
        """The hook's moments, on a machine as `brain setup` leaves it."""
        self.brain("init", "--global")
        self.brain("tick")
        (record := Path(projects.setup_record())).parent.mkdir(parents=True, exist_ok=True)
        record.write_text("{}")
        session = moments.Sessions(self.events, self.project, self.hook)
        yield Budget("Before a call", session.before, "bare", (2.3, 3))
        yield Budget("After a call that worked", session.after, "bare", (2.3, 3))
        yield Budget("Stop", session.stop, "bare", (2.5, 3.75))
        yield Budget("A prompt", session.prompt, "bare", (4, 6))
        yield Budget("A failed call", session.failure, "bare", (7, 10.5))
        yield Budget("Session start", session.start, "bare", (10, 15))
        yield Budget("Session start after a crash", session.start_after_a_crash, "bare", (10, 15))
        yield Budget("Subagent start", session.subagent, "bare", (10, 15))
        yield Budget("Session end", session.end, "bare", None)
        yield Budget("A failed call, new mistake", session.new_mistake, "bare", (7, 10.5))

    def yardstick(self, budget: Budget) -> Cost:
        if budget.parsed:
            return parse(budget.parsed)
        return self.start(sys.executable, "-c", YARDSTICKS[budget.yardstick])

    def start(self, *command: str | Path, stdin: bytes = b"") -> Cost:
        launch = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
        done = subprocess.run(launch, cwd=self.project, input=stdin, capture_output=True)
        if done.returncode:
            sys.exit(f"{command} failed: {done.stderr.decode()}")
        return Cost(*map(float, done.stdout.split()[-3:]))

    def brain(self, *words: str) -> Cost:
        return self.start(BIN / "brain", *words)

    def hook(self, payload: bytes) -> Cost:
        cost = self.start(BIN / "brain-hook", "claude-code", stdin=payload)
        if errors := sessions.errors(str(self.root)):  # A hook that gives up is quick, and still exits 0.
            sys.exit(f"brain-hook failed: {errors[-1]}")
        return cost


class Learned(Bench):
    def __init__(self, folder: Path, paths: list[Path]) -> None:
        events = moments.history(paths, folder / "project")
        os.environ["BRAIN_NOW"] = datetime.fromisoformat(events[-1]["ts"]).isoformat()
        if not (folder / "built").exists():
            moments.learn(events, folder / "project" / ".brain")
            (folder / "project" / ".brain").rename(folder / "built")
        super().__init__(folder, events)


class Invented(Bench):
    def __init__(self, folder: Path, scale: int) -> None:
        self.inventor, self.is_large = Inventor(scale), scale > 1
        os.environ["BRAIN_NOW"] = NOW.isoformat()
        if not (folder / "built").exists():
            self.inventor.build(folder / "built")
        if not (folder / "events.jsonl").exists():
            with (folder / "events.jsonl").open("wb") as file:
                events = Inventor(scale).events(self.inventor.size["events"], NOW - timedelta(days=28), NOW)
                file.writelines(orjson.dumps(event) + b"\n" for event in events)
        super().__init__(folder, list(Inventor(scale).events(5_000, NOW, NOW)))
        self.git("clone", "--quiet", str(self.root), str(folder / "other"))

    def budgets(self) -> Iterator[Budget]:
        for words in (["record", "habit:bench", "true"], ["status"], ["context"]):
            name = f"`{words[0]}`"
            yield Budget(name, partial(self.brain, *words), "floor", (1.5, 2), 60)
            yield Budget(f"{name} after a pull", partial(self.after_pull, *words), "floor", (1.5, 2), 60)
        yield Budget("`tick`, nothing new", self.idle_tick, "floor", (2, 3))
        yield Budget("`tick` after 500 events", self.busy_tick, "floor", (5, 10))
        yield Budget("`recall`", lambda: self.brain("recall", self.inventor.text(6)), "floor", (3, 6))
        yield from super().budgets()  # Before the rebuilds, after which a tick learns everything again.
        yield Budget("`import`", self.fresh_import, "parse", (40, 40), 150, (self.folder / "events.jsonl",))
        for index, (sources, *words) in INDEXES.items():
            rebuild, lines = partial(self.cold, index, *words), tuple(self.root.glob(sources))
            yield Budget(f"Rebuilding `{index}`", rebuild, "parse", (40, 40), 150, lines)

    def git(self, *words: str) -> None:
        identity = ["-c", "user.name=bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0"]
        subprocess.run(["git", *identity, *words], cwd=self.root, check=True, capture_output=True)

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
        now = moments.advance(hours=1)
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


def parse(paths: tuple[Path, ...]) -> Cost:
    wall, cpu = perf_counter(), process_time()
    for path in paths:
        with path.open("rb") as lines:
            for line in lines:
                orjson.loads(line)
    return Cost(perf_counter() - wall, process_time() - cpu)


def measure(bench: Bench, budget: Budget, runs: int, clock: str) -> Figure:
    pairs = [(budget.run(), bench.yardstick(budget)) for _ in range(min(runs, 3) if budget.parsed else runs)]
    seconds, yardstick = (
        median(getattr(each, clock) for each in costs) for costs in zip(*pairs, strict=True)
    )
    ratio, megabytes = seconds / yardstick, max(cost.megabytes for cost, _ in pairs)
    # Only imports and rebuilds must stay within their memory in a larger brain.
    fits = megabytes <= (budget.megabytes or megabytes) or (bench.is_large and not budget.parsed)
    held = fits and (not budget.ratios or ratio <= budget.ratios[bench.is_large])
    figures = f"{seconds * 1000:6.0f} ms {ratio:6.2f} × {yardstick * 1000:4.0f} ms {megabytes:4.0f} MB"
    print(f"{budget.name:<30}{figures}  {'ok' if held else 'MISSED'}", file=sys.stderr, flush=True)
    return Figure(budget, ratio, held)


def table(columns: dict[str, dict[str, Figure]], *, hooks: bool) -> Iterator[str]:
    """The figures of the hook, or of the commands, in Markdown. One that is over its budget is bold."""

    def shown(figure: Figure | None) -> str:
        text = (
            f"{figure.ratio:.{2 if figure.ratio < 3 else 1 if figure.ratio < 20 else 0}f}" if figure else ""
        )
        return f"**{text}**" if figure and not figure.held else text

    every = (each.budget for figures in columns.values() for each in figures.values())
    budgets = {each.name: each for each in every if (each.yardstick == "bare") == hooks}
    titles = [title for title, figures in columns.items() if figures.keys() & budgets]
    yield f"| {'Moment' if hooks else 'Command'} | Budget | {' | '.join(titles)} |"
    yield f"|---|--:|{'--:|' * len(titles)}"
    for name, budget in budgets.items():
        limits = "/".join(f"{ratio:g}" for ratio in dict.fromkeys(budget.ratios or ())) or "none"
        unit = " parses" if budget.parsed else ""
        cells = (shown(columns[title].get(name)) for title in titles)
        yield f"| {name} | {limits}{unit} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--history", type=Path, nargs="+", help="the calls and the prompts of one project")
    parser.add_argument("--scale", type=int, nargs="*", default=[1, 10])
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--only", nargs="+", default=[""], help="the budgets whose name holds one of these")
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall", help="cpu suits a busy machine")
    parser.add_argument("--keep", type=Path, help="keep the brains here, and reuse them next time")
    options = parser.parse_args()
    columns = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder, path = (options.keep or Path(scratch)).absolute(), os.environ["PATH"]
        benches: dict[str, Callable[[], Bench]] = {}
        if options.history:
            benches["Learned"] = partial(Learned, folder / "learned", options.history)
        for scale in options.scale:
            benches["Usual" if scale == 1 else f"{scale} ×"] = partial(Invented, folder / f"x{scale}", scale)
        for title, make in benches.items():
            os.environ.clear()
            os.environ.update(PATH=path, HOME=scratch)
            print(f"\n{title}", file=sys.stderr)
            bench = make()
            wanted = (each for each in bench.budgets() if any(word in each.name for word in options.only))
            columns[title] = {each.name: measure(bench, each, options.runs, options.clock) for each in wanted}
    print(*table(columns, hooks=True), "", *table(columns, hooks=False), sep="\n")
    sys.exit(not all(figure.held for figures in columns.values() for figure in figures.values()))


if __name__ == "__main__":
    main()
