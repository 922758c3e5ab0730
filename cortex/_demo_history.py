"""Ten invented days of an agent working on a small web shop."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from brain import Brain
from brain._app.changes import Change
from brain._senses import clock


class Call(NamedTuple):
    command: str
    output: str = ""
    status: int = 0
    folder: str = ""
    seconds: int = 2


class Day(NamedTuple):
    prompt: str
    calls: list[Call]
    commit: str
    outcomes: tuple[tuple[str, bool, str], ...] = ()
    question: str = ""


NO_SCRIPT = Call("npm run test:unit", 'npm error Missing script: "test:unit"', 1)
TEST = Call("TZ=UTC npm test", "Tests  48 passed (48)", seconds=150)
LINT = Call("npm run lint", "No problems found", seconds=20)
PUSH = Call("git push", "main -> main")
LOST = Call("cd web && cat cart.ts", "bash: line 1: cd: web: No such file or directory", 1, "web")
FOUND = Call("cat cart.ts", "export const total = 0", folder="web")

READ = ("habit:read-before-editing", True, "Read the cart module before changing it")
BULK = ("habit:bulk-rename", False, "One regex renamed strings in the fixtures too")

UNBRIEFED = 4  # Days of history from before the agent was given a briefing.
DAYS = [
    Day("Add coupons to the cart", [LOST, FOUND, NO_SCRIPT, TEST, PUSH], "Add coupons", (READ,)),
    Day(
        "Show the coupon on the receipt, and run npm run lint before you push",
        [NO_SCRIPT, TEST, LINT, PUSH],
        "Show the coupon on the receipt",
        (READ, BULK),
    ),
    Day("Add a sales report", [LOST, FOUND, NO_SCRIPT, TEST, PUSH], "Add a sales report", (READ, BULK)),
    Day("Round totals half up", [TEST, PUSH], "Round totals half up", (READ, BULK)),
    Day(
        "CI is red again. Please run npm run lint before you push",
        [LINT, TEST, PUSH],
        "Remove unused imports",
        (READ,),
        "Why does the payment webhook retry twice?",
    ),
    Day("Cache the product list", [TEST, PUSH], "Cache the product list", (READ,)),
    Day(
        "Add gift cards",
        [LOST, FOUND, TEST, PUSH],
        "Add gift cards",
        (READ,),
        "Which currency do we charge in Norway?",
    ),
    Day(
        "Customers are charged twice, find out why",
        [TEST, PUSH],
        "Fix the payment webhook retrying twice: answer before work",
        (READ,),
    ),
    Day(
        "Sort sold-out products last. Run npm run lint before you push",
        [TEST, LINT, PUSH],
        "Sort sold-out products last",
        (READ,),
    ),
    Day("Translate the checkout page", [TEST, PUSH], "Translate the checkout page", (READ,)),
]


def live_through(shop: Path) -> list[list[Change]]:
    """Make the shop and a brain in it, and play the days up to today. Returns what each day changed."""
    (shop / "web").mkdir(parents=True)
    (shop / "web/cart.ts").write_text(FOUND.output, encoding="utf-8")
    now = (clock.now() - timedelta(days=len(DAYS))).replace(hour=9, minute=0, second=0, microsecond=0)
    brain, learned = Brain.init(shop / ".brain", clock=lambda: now), []
    for number, day in enumerate(DAYS, 1):
        if number > UNBRIEFED:
            brain.context()
        if day.question:
            brain.loops.open(day.question)
        events = list(_events(day, shop, now))
        now += timedelta(hours=1)
        brain.observe(events)
        for outcome in day.outcomes:
            brain.record(*outcome)
        learned.append(brain.tick().changes)
        now += timedelta(hours=23)
    return learned


def _events(day: Day, shop: Path, start: datetime) -> Iterator[dict[str, Any]]:
    calls: list[dict[str, Any]] = [
        {
            "kind": "command",
            "command": call.command,
            "exit_code": call.status,
            "output": call.output,
            "cwd": str(shop / call.folder),
            "duration_ms": call.seconds * 1000,
            "new_tokens": 400 + 10 * len(call.output),
        }
        for call in day.calls
    ]
    prompt = {"kind": "message", "speaker": "user", "text": day.prompt}
    edit: dict[str, Any] = {"kind": "tool", "text": "Edit web/cart.ts", "ok": True}
    commit = {"kind": "commit", "text": day.commit}
    for number, event in enumerate([prompt, edit, *calls, commit]):
        when = start + timedelta(minutes=3 * number)
        yield {"session": f"demo-{start:%m-%d}", "cwd": str(shop), "ts": when.isoformat(), **event}
