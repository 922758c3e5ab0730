"""Ten invented days of an agent working on a small web shop."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

Call = tuple[str, int, str]  # A command, its exit status and its output.

NO_PYTHON: list[Call] = [
    ("python manage.py migrate", 127, "zsh: command not found: python"),
    ("which python3", 0, "/usr/bin/python3"),
]
MIGRATE: list[Call] = [("python3 manage.py migrate", 0, "Applying shop.0007_coupons... OK")]
NO_SCRIPT: list[Call] = [("npm run test:unit", 1, 'npm error Missing script: "test:unit"')]
UNIT: list[Call] = [("npm run test", 0, "Tests  48 passed (48)")]
GNU_DATE: list[Call] = [
    ("date -d yesterday +%F", 1, "date: illegal option -- d\nusage: date [-jnRu] [-v[+|-]val[ymwdHMS]]"),
]
BSD_DATE: list[Call] = [("date -v-1d +%F", 0, "2026-03-03")]
RED: list[Call] = [
    ("pytest tests/test_cart.py", 1, "FAILED tests/test_cart.py::test_total - assert 18 == 20")
]
GREEN: list[Call] = [("pytest tests/test_cart.py", 0, "12 passed in 0.41s")]
LOOK: list[Call] = [("git status --short", 0, " M shop/cart.py"), ("ruff check .", 0, "All checks passed!")]


class Day(NamedTuple):
    calls: list[Call]
    outcomes: tuple[tuple[str, bool, str], ...] = ()
    commit: str = ""
    question: str = ""
    prompt: str = ""
    tasks: tuple[tuple[str, str, str], ...] = ()  # A title, `done`, `fail` or nothing yet, and the result.


READ = ("habit:read-before-editing", True, "Read the cart module before changing it")
BULK = ("habit:bulk-rename", False, "One regex renamed strings in the fixtures too")
TRASH = ("instinct:back-up-before-migrating", True, "Dumped the database first")
LOGS = ("skill:log-triage", True, "Found the failing webhook in the logs")

UNBRIEFED = 4  # Days of history from before the agent was given a briefing.
DAYS = [
    Day(NO_PYTHON + MIGRATE + RED + GREEN, (READ, TRASH), "Add coupons to the cart"),
    Day(
        NO_SCRIPT + UNIT + NO_PYTHON + MIGRATE,
        (READ, BULK),
        "Show the coupon on the receipt",
        "Why does the payment webhook retry twice?",
    ),
    Day(GNU_DATE + BSD_DATE + NO_PYTHON + MIGRATE + NO_SCRIPT + UNIT, (READ, BULK), "Add a sales report"),
    Day(
        NO_SCRIPT + UNIT + RED + RED + GREEN,
        (READ, BULK, LOGS),
        "Round totals half up",
        tasks=(("Round totals half up", "done", "Totals use Decimal now"),),
    ),
    Day(MIGRATE + UNIT * 3 + GNU_DATE + BSD_DATE, (READ, LOGS), "Log each payment webhook retry"),
    Day(
        MIGRATE + UNIT * 3 + RED + GREEN,
        (READ, LOGS),
        "Cache the product list",
        prompt="Cache the product list. Always run the tests before you commit.",
    ),
    Day(
        MIGRATE + UNIT * 3 + BSD_DATE,
        (READ, TRASH),
        "Add gift cards",
        "Should search results hide products that are out of stock?",
    ),
    Day(
        MIGRATE + UNIT * 3 + GREEN, (READ, LOGS), "Fix the payment webhook retrying twice: answer before work"
    ),
    Day(
        MIGRATE + UNIT * 3 + BSD_DATE,
        (READ,),
        "Sort products that are out of stock last in search",
        prompt="From now on, run the tests before every commit.",
    ),
    Day(
        MIGRATE + UNIT * 3 + RED + GREEN,
        (READ, BULK),
        "Translate the checkout page",
        "Which currency do gift cards use abroad?",
        "The checkout page is still in English.",
        (
            ("Rename cart to basket", "fail", "The fixtures still say cart"),
            ("Email a receipt after checkout", "", ""),
        ),
    ),
]


def events(day: Day, start: datetime) -> Iterator[dict[str, Any]]:
    """The events of one invented day."""
    session = {"session": f"demo-{start:%m-%d}", "cwd": "/srv/demo-shop"}
    if day.prompt:
        yield session | {"ts": start.isoformat(), "kind": "message", "speaker": "user", "text": day.prompt}
    for number, (command, status, output) in enumerate(day.calls + LOOK):
        when = (start + timedelta(minutes=2 * number)).isoformat()
        yield session | {
            "ts": when,
            "kind": "command",
            "command": command,
            "exit_code": status,
            "output": output,
        }
    yield session | {"ts": (start + timedelta(minutes=30)).isoformat(), "kind": "commit", "text": day.commit}
