"""How often the pulse wakes an agent over real commit histories, and how late, beside a timer.

    python scripts/bench/wakeups.py FOLDER

FOLDER holds `*.commits.jsonl`. Each commit is an event at its own time, and the pulse is asked once a
minute. Years of minutes go through the pulse's rule directly; the start of each history also goes through
`Brain`, and the two must agree.
"""

import argparse
from bisect import bisect_left, bisect_right
from datetime import datetime, timedelta
from math import inf
from pathlib import Path
from typing import get_args

from common import Row, rows, scratch_brain
from tabulate import tabulate

from brain._work.model import Mode, PulseSettings
from brain._work.pressure import PressureModel, Stimulus

MINUTE = timedelta(minutes=1)
TIMER = 15 * MINUTE
CROSS_CHECKED = 150  # Commits.
HEADERS = ("", "wake-ups", "with nothing new", "median delay, min", "90th percentile", "within 15 min")


def next_call(when: datetime, every: timedelta) -> datetime:
    return when + timedelta(seconds=-when.timestamp() % every.total_seconds())


def timer_wakes(times: list[datetime]) -> list[datetime]:
    first, last = next_call(times[0], TIMER), next_call(times[-1], TIMER)
    return [first + number * TIMER for number in range((last - first) // TIMER + 1)]


def pulse_wakes(times: list[datetime], mode: Mode) -> list[datetime]:
    stimuli = [Stimulus(at, "commit", str(number)) for number, at in enumerate(times)]
    membrane = PressureModel(PulseSettings(mode=mode), times[0]).play(stimuli, times[-1] + TIMER)
    return sorted({next_call(firing.at, MINUTE) for firing in membrane.firings})


def brain_wakes(commits: list[Row], times: list[datetime]) -> list[datetime]:
    """Calls are left out only where nothing can fire: more than seven minutes after the last commit."""
    calls = sorted({next_call(at, MINUTE) + number * MINUTE for at in times for number in range(8)})
    wakes, seen = [], 0
    with scratch_brain() as (brain, clock):
        for call in calls:
            clock.advance(call)
            made = bisect_right(times, call)
            brain.observe(commits[seen:made])
            seen = made
            if brain.pulse.check().wake:
                wakes.append(call)
    return wakes


def scored(times: list[datetime], wakes: list[datetime]) -> list[str]:
    """A commit's delay is the time to the next wake-up. One that none follows waits for ever."""
    following = [bisect_left(wakes, at) for at in times]
    pairs = zip(times, following, strict=True)
    delays = sorted((wakes[index] - at) / MINUTE if index < len(wakes) else inf for at, index in pairs)
    empty = len(wakes) - len(set(following) - {len(wakes)})
    percentiles = [f"{delays[int(share * len(delays))]:,.0f}" for share in (0.5, 0.9)]
    return [f"{len(wakes):,}", f"{empty:,}", *percentiles, f"{bisect_right(delays, 15) / len(delays):.0%}"]


def report(path: Path) -> None:
    commits = sorted(rows(path), key=lambda commit: datetime.fromisoformat(commit["ts"]))
    times = [datetime.fromisoformat(commit["ts"]) for commit in commits]
    wakers = {"15-minute timer": timer_wakes(times)} | {
        mode: pulse_wakes(times, mode) for mode in get_args(Mode)
    }
    print(f"\n{path.name.partition('.')[0]}: {len(times):,} commits in {(times[-1] - times[0]).days:,} days")
    table = [[name, *scored(times, wakes)] for name, wakes in wakers.items()]
    print(tabulate(table, HEADERS, "github", disable_numparse=True))
    start = times[:CROSS_CHECKED]
    if (real := brain_wakes(commits[:CROSS_CHECKED], start)) != pulse_wakes(start, "balanced"):
        raise SystemExit("Brain and the rule disagree on when to wake.")
    print(f"Brain agrees on all {len(real)} wake-ups of the first {len(start)} commits.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    if not (paths := sorted(parser.parse_args().folder.glob("*.commits.jsonl"))):
        parser.error("that folder has no *.commits.jsonl")
    for path in paths:
        report(path)


if __name__ == "__main__":
    main()
