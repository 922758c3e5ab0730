from datetime import UTC, datetime

import pytest

from brain._features.memory.statements.creation import valid_at
from brain._text import periods

NOW = datetime(2026, 3, 4, 15, 30, tzinfo=UTC)  # A Wednesday.


def days(text):
    return [f"{period.start:%F} {period.end:%F}" for period in periods.find(text, NOW)]


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("on 2025-12-31.", "2025-12-31 2026-01-01"),
        ("10 Feb", "2026-02-10 2026-02-11"),
        ("the 3rd of November", "2025-11-03 2025-11-04"),
        ("July 4th, 2021", "2021-07-04 2021-07-05"),
        ("December 2024?", "2024-12-01 2025-01-01"),
        ("2026-02", "2026-02-01 2026-03-01"),
        ("in May", "2025-05-01 2025-06-01"),
        ("during 2019", "2019-01-01 2020-01-01"),
        ("yesterday", "2026-03-03 2026-03-04"),
        ("on Monday", "2026-03-02 2026-03-03"),
        ("last Wednesday", "2026-02-25 2026-02-26"),
        ("last week", "2026-02-23 2026-03-02"),
        ("tomorrow", "2026-03-05 2026-03-06"),
        ("next week", "2026-03-09 2026-03-16"),
        ("this month", "2026-03-01 2026-04-01"),
        ("three months ago", "2025-12-01 2026-01-01"),
        ("the past 2 weeks", "2026-02-18 2026-03-05"),
    ],
)
def test_a_period_is_read_as_people_write_it(text, span):
    assert days(text) == [span]


@pytest.mark.parametrize(
    "text", ["it may fail", "ask June", "CVE-2024-10", "a 2048 bit key", "31 February", "notes/2026-01-02.md"]
)
def test_what_only_looks_like_a_date_is_none(text):
    assert days(text) == []


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("Billing speaks GraphQL since 10 Feb", "2026-02-10"),
        ("We moved to Postgres 16 in November 2025", "2025-11-01"),
        ("The deploy failed yesterday", "2026-03-03"),
        ("From 1 April, invoices go out weekly", "2026-04-01"),
        ("Ada leads the team since 1 April", "2025-04-01"),
        ("The certificate expires on 10 January", None),
        ("The launch was postponed, and is due on 2 March", None),
        ("We rotate keys on Monday", None),
    ],
)
def test_a_statement_begins_when_its_wording_says_so(text, start):
    found = valid_at(text, NOW)
    assert (found and f"{found:%F}") == start
