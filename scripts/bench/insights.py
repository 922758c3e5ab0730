"""Search real shell histories for insights: as they are, with faults planted, and shuffled.

    python scripts/bench/insights.py FOLDER

top         the first five findings
tasks       tasks that insights raised in a replay with a tick at the end of each day
planted     planted faults that were reported as the right kind, with planted events as their examples
correlated  correlations when each program is taken as a source: in the real order, and in all shuffles
weekly      weekly patterns: in the real order, and when the days are dealt out at random

Without a folder it runs only the last part: simulated nightly jobs, with and without a weekly fault.
"""

import json
import random
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import groupby
from pathlib import Path

from common import Row, rows, scratch_brain
from msgspec.structs import replace

from brain._features.insights.history import History
from brain._features.insights.model import Insight, InsightSettings
from brain._features.insights.observations import observe, routine_pattern
from brain._features.insights.weekdays import weekly_failures
from brain._features.pathways.links import Outcome

SHUFFLES = 10
PLANTINGS = 5
DAY = 86_400
HOMES, JOBS = 200, 8
KINDS = {
    "time-outs": "bottleneck",
    "retries": "bottleneck",
    "slowing": "bottleneck",
    "breakage": "anomaly",
    "outlier": "anomaly",
    "error": "pattern",
    "pair": "correlation",
}


def call(when: datetime, command: str, error: str = "", **fields: object) -> Row:
    return {
        "kind": "command",
        "ts": when.isoformat(),
        "command": command,
        "ok": not error,
        "output": error,
    } | fields


def faults(history: list[Row], dice: random.Random) -> Iterator[tuple[str, Row]]:
    """One fault of each sort, at moments when the project was really being worked on."""
    times = [datetime.fromisoformat(row["ts"]) for row in history[len(history) // 2 :]]

    def moments(number: int) -> Iterator[tuple[int, datetime]]:
        return enumerate(sorted(dice.sample(times, number)))

    for n, when in moments(57):
        path = "billing" if n % 8 == 1 else "items"
        error = "Operation timed out" * (path == "billing" and n != 9)
        yield "time-outs", call(when, f"http localhost:8000/{path}/{n}", error)
    for n, when in enumerate([dice.choice(times)] * 7):
        yield (
            "retries",
            call(when + timedelta(seconds=40 * n), "terraform apply", "Error: state is locked" * (n < 6)),
        )
    for n, when in moments(16):
        yield (
            "slowing",
            call(when, "make site", duration_ms=dice.randint(8000, 12_000) * (6 if n > 11 else 1)),
        )
    for n, when in moments(23):
        yield "breakage", call(when, "restic backup", "Fatal: wrong password" * (n > 19))
    for n, when in moments(15):
        yield (
            "outlier",
            call(when, "make report", duration_ms=dice.randint(2000, 4000) * (50 if n == 9 else 1)),
        )
    for n, when in moments(6):
        yield "error", call(when, f"job{n % 3}", "OSError: no space left on device")
    for n, when in moments(8):
        then = when + timedelta(seconds=dice.randint(20, 200) if n else 3600)
        yield "pair", call(when, "pg_dump shop", source="cron")
        yield "pair", {"kind": "note", "ts": then.isoformat(), "text": "Checkout is slow", "source": "pager"}


def search(events: list[Row], config: str = "") -> list[Insight]:
    with scratch_brain() as (brain, clock):
        (brain.path / "config.yaml").write_text(config)
        clock.advance(max(datetime.fromisoformat(row["ts"]) for row in events))
        brain.observe(events)
        return brain.insights.search()


def missed(history: list[Row], seed: int) -> list[str]:
    planted = [
        row | {"id": f"{name}#{n}"} for n, (name, row) in enumerate(faults(history, random.Random(seed)))
    ]
    found = {
        (names.pop(), insight.kind)
        for insight in search(history + planted)
        if len(names := {example.event.partition("#")[0] for example in insight.examples}) == 1
    }
    return [name for name, kind in KINDS.items() if (name, kind) not in found]


def correlations(history: list[Row], seed: int | None) -> int:
    """Nothing could correlate within these histories' one source, so each program is made a source."""
    events = [row | {"source": row["command"].split()[0][:40]} for row in history]
    events += [row for name, row in faults(history, random.Random(0)) if name == "pair"]
    times = [row["ts"] for row in events]
    if seed is not None:
        random.Random(seed).shuffle(times)
    events = [row | {"ts": ts} for row, ts in zip(events, times, strict=True)]
    return sum(insight.kind == "correlation" for insight in search(events, "insights: {most: 1000}"))


def weekly(history: list[Row]) -> Row:
    with scratch_brain() as (brain, clock):
        clock.advance(history[-1]["ts"])
        brain.observe(history)
        routine = routine_pattern(InsightSettings().routine)
        seen = [made for event in brain._brain.activity.select() if (made := observe(event, routine))]
    days = sorted({each.at // DAY for each in seen})

    def findings(order: list[float]) -> int:
        moved = dict(zip(days, order, strict=True))
        dealt = [replace(each, at=moved[each.at // DAY] * DAY + each.at % DAY) for each in seen]
        return len(list(weekly_failures(History(dealt, InsightSettings(), set()))))

    shuffled = sum(findings(random.Random(seed).sample(days, len(days))) for seed in range(SHUFFLES))
    return {"days": len(days), "real": findings(days), "shuffled": shuffled}


def nightly_jobs(days: int, dice: random.Random, *, planted: bool) -> list[Outcome]:
    """Jobs that break on up to 40% of nights, and may stay so. If planted, the first fails on Mondays."""
    start, outcomes = datetime(2026, 3, 2, 12, tzinfo=UTC), []
    for job in range(JOBS):
        is_weekly, ok = planted and job == 0, True
        rate, stays = (0.03, 0.03) if is_weekly else (dice.uniform(0, 0.4), dice.choice((0.2, 0.7)))
        for day in range(days):
            ok = dice.random() > (rate if ok else stays) and not (is_weekly and day % 7 == 0)
            outcomes.append(Outcome(f"{job}.{day}", start + timedelta(day), f"reflex:job-{job}", ok))
    return outcomes


def weekly_in_jobs(days: int) -> Row:
    def found(seed: int, *, planted: bool) -> set[tuple[str, str]]:
        outcomes = nightly_jobs(days, random.Random(seed), planted=planted)
        return {
            (each.subject, each.about)
            for each in weekly_failures(History([], InsightSettings(), set(), outcomes))
        }

    return {
        "days": days,
        "histories": HOMES,
        "with a false finding": sum(bool(found(seed, planted=False)) for seed in range(HOMES)),
        "planted found": sum(
            ("reflex:job-0", "Monday") in found(seed, planted=True) for seed in range(HOMES)
        ),
    }


def tasks(history: list[Row]) -> int:
    with scratch_brain() as (brain, clock):
        for _, day in groupby(history, key=lambda row: row["ts"][:10]):
            events = list(day)
            clock.advance(events[-1]["ts"])
            brain.observe(events)
            brain.tick()
        return sum(
            bool(insight.task) for insight in brain.insights.list() + brain.insights.list(finished=True)
        )


def main(folder: Path) -> None:
    for path in sorted(set(folder.glob("*.jsonl")) - set(folder.glob("*.labels.jsonl"))):
        history = sorted(rows(path), key=lambda row: row["ts"])
        misses = [name for seed in range(PLANTINGS) for name in missed(history, seed)]
        shuffled = sum(correlations(history, seed) for seed in range(SHUFFLES))
        figures = {
            "set": path.stem,
            "planted": f"{PLANTINGS * len(KINDS) - len(misses)} of {PLANTINGS * len(KINDS)}",
            "missed": misses,
            "correlated": {"real": correlations(history, None), "shuffled": shuffled},
            "weekly": weekly(history),
            "tasks": tasks(history),
            "top": [insight.text for insight in search(history)[:5]],
        }
        print(json.dumps(figures, indent=2, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        main(Path(sys.argv[1]))
    for days in (30, 60, 90):
        print(json.dumps(weekly_in_jobs(days)))
