import random
from datetime import timedelta

import pytest
from conftest import START, tracked

from brain._features.insights import changes, symptoms
from brain._features.insights.changes import deserving_tasks, link_task


def at(minutes):
    return (START + timedelta(minutes=minutes)).isoformat()


def call(minutes, command, ok=True, **fields):
    return {"kind": "command", "ts": at(minutes), "command": command, "ok": ok, **fields}


def ordinary_work():
    """Two days of calls, of which one in thirty fails, each in its own way."""
    dice, commands = (
        random.Random(1),
        ["make build", "pytest tests", "ruff check", "docker ps", "curl localhost/items"],
    )
    return [
        call(minutes, dice.choice(commands), dice.random() > 1 / 30, duration_ms=dice.randint(1000, 3000))
        for minutes in range(0, 2800, 7)
    ]


def auth_time_outs(times=7):
    failed = {"ok": False, "output": "curl: (28) Operation timed out"}
    return [
        call(100 + 300 * n, f"curl localhost/auth/{n}", **({} if n == 3 else failed)) for n in range(times)
    ]


def backup_then_alert():
    pairs = ((n * 310, n * 310 + 2) for n in range(8))
    return [
        event
        for first, then in pairs
        for event in (
            call(first, "pg_dump shop", source="cron"),
            {"kind": "note", "ts": at(then), "text": "Checkout is slow", "source": "pager"},
        )
    ]


@pytest.fixture
def found(brain, clock):
    clock.advance(days=2, hours=1)

    def found(*events, background=True):
        brain.observe([*(ordinary_work() if background else []), *events])
        return brain.insights.search()

    return found


def test_ordinary_work_shows_nothing(found):
    assert found() == []


def test_time_outs_are_traced_to_what_the_calls_touch(found):
    (insight,) = found(*auth_time_outs())
    assert insight.text == "calls that touch auth time out 6 times in 7; others never in 400"
    assert (insight.kind, insight.confident, insight.counts["hits"]) == ("bottleneck", True, 6)
    assert insight.examples[-1].quote == "curl localhost/auth/6"


def test_an_error_that_keeps_coming_back_is_a_pattern(found):
    commands = ["make build", "pytest tests", "ruff check"]
    errors = [
        call(500 * n, command, False, output=f"error: lock {n} is held by another process")
        for n, command in enumerate(commands)
    ]
    (insight,) = found(*errors)
    assert (insight.kind, insight.counts) == ("pattern", {"hits": 3, "occasions": 3})
    assert "held by another process" in insight.text


def test_an_error_that_a_lesson_covers_is_left_to_the_lesson(brain, found):
    missing = {"output": "bash: frobnicate: command not found", "exit_code": 127}
    (insight,) = found(*(call(500 * n, "frobnicate", False, **missing) for n in range(3)))
    assert "command not found" in insight.text
    brain.tick()
    assert "frobnicate" in brain.lessons.list()[0].text
    assert brain.insights.search() == []


def test_an_error_that_passing_tests_log_is_not_one(found):
    logged = "error: database is unreachable\n"
    failing = [call(500 * n, "pytest tests", False, output=logged + "8 pass, 1 fail") for n in range(3)]
    assert found(*failing, call(1, "pytest tests | tail", output=logged + "9 pass, 0 fail")) == []


def test_failures_behind_a_pipe_are_counted(found):
    (insight,) = found(*(call(500 * n, "pytest tests | tail", output="FAILED") for n in range(3)))
    assert "reported as successes" in insight.text


def test_retries_count_within_a_chain_only(found):
    apart = [call(100 * n, "helm upgrade", n == 3) for n in range(4)]
    assert found(*apart) == []
    (insight,) = found(*(call(900 + n, "terraform apply", n == 6) for n in range(7)))
    assert (insight.kind, insight.confident) == ("bottleneck", True)
    assert insight.text.startswith("`terraform apply` failed 6 times in a row")


def test_ref_links_a_chain_across_any_gap(found):
    tries = [
        call(60 * n, "helm upgrade", False, id=f"try{n}", ref=f"try{n - 1}" if n else "") for n in range(5)
    ]
    assert [each.counts.get("worst") for each in found(*tries)] == [5]


def test_what_stops_working_is_an_anomaly_until_it_works_again(brain, found):
    (insight,) = found(*(call(2800 + 10 * n, "make build", False) for n in range(3)))
    assert (insight.kind, insight.confident) == ("anomaly", True)
    assert found(call(2900, "make build")) == []
    assert brain.insights.get(insight.id).state == "faded"


@pytest.mark.parametrize(
    ("slow", "kind", "said"),
    [
        ([call(900, "make build", duration_ms=300_000)], "anomaly", "took 5 minutes once"),
        (
            [call(2800 + n, "make build", duration_ms=40_000) for n in range(4)],
            "bottleneck",
            "slowed to 40 s",
        ),
        (
            [call(400 * n, "cargo doc", duration_ms=600_000) for n in range(6)],
            "bottleneck",
            "takes 10 minutes",
        ),
    ],
)
def test_unusual_delay_is_found(found, slow, kind, said):
    (insight,) = found(*slow)
    assert (insight.kind, insight.confident) == (
        kind,
        "takes" not in said,
    )  # What was always slow is no fault.
    assert said in insight.text


def test_a_long_wait_for_a_follow_up_is_found(found):
    asked = [call(200 * n, "gh pr create", id=f"pr{n}") for n in range(12)]
    merged = [call(200 * n + (150 if n == 5 else 10), "gh pr merge", ref=f"pr{n}") for n in range(12)]
    (insight,) = found(*asked, *merged)
    assert insight.text.startswith("the wait from `gh pr create` to `gh pr merge` took 2 hours once")


def test_things_from_different_sources_that_go_together_are_a_correlation(found):
    (insight,) = found(*backup_then_alert())
    assert (insight.kind, insight.counts) == ("correlation", {"hits": 8, "times": 8})
    assert "(cron) is followed within 5 minutes by `checkout is slow` (pager)" in insight.text


@pytest.mark.parametrize("seed", range(3))
def test_the_same_history_shuffled_has_no_correlation(found, seed):
    events = ordinary_work() + backup_then_alert()
    times = random.Random(seed).sample([event["ts"] for event in events], len(events))
    shuffled = [event | {"ts": ts} for event, ts in zip(events, times, strict=True)]
    assert "correlation" not in [each.kind for each in found(*shuffled, background=False)]


def test_steps_that_are_always_taken_together_are_a_pattern(found):
    steps = ["cargo fmt", "cargo clippy", "cargo publish"]
    (insight,) = found(
        *(call(350 * n + 1 + step, command) for n in range(6) for step, command in enumerate(steps))
    )
    assert insight.text.startswith("`cargo fmt`, then `cargo clippy`, then `cargo publish`")


def test_routine_events_are_a_setting(brain, found):
    assert found(*auth_time_outs())
    (brain.path / "config.yaml").write_text("insights:\n  routine: ['curl*/auth']\n")
    assert brain.insights.search() == []


def test_an_insight_asks_for_one_task_and_stays_silent_once_settled(brain, found):
    (insight,) = found(*auth_time_outs())
    assert deserving_tasks(brain._brain) == [insight]
    link_task(brain._brain, insight.id, "task-1")
    assert deserving_tasks(brain._brain) == []
    changes.silence(brain._brain, insight.id, "its task is done")
    assert found(*auth_time_outs(9)) == []


@pytest.mark.parametrize("refusal", [{"output": "Error: blocked by hook"}, {"rejected": True}])
def test_no_task_is_raised_to_remove_a_guard(brain, found, refusal):
    found(*(call(n, "deploy", False, **refusal) for n in range(6)))
    assert deserving_tasks(brain._brain) == []


def test_only_a_few_tasks_are_asked_for_at_once(brain, found):
    assert len(found(*(call(500 * job + n, f"job{job}", False) for job in range(5) for n in range(6)))) == 5
    assert len(deserving_tasks(brain._brain)) == 3


def test_a_judged_kind_outlasts_a_recount(brain, found):
    (insight,) = found(*auth_time_outs())
    changes.classify(brain._brain, insight.id, "pattern")
    (insight,) = found(*auth_time_outs(9))
    assert (insight.kind, insight.counts["hits"]) == ("pattern", 8)


def test_more_ordinary_work_changes_no_file(brain, found):
    found(*auth_time_outs())
    before = tracked(brain)
    found(call(2900, "make build"))
    assert tracked(brain) == before


def test_a_tick_does_not_recount_for_one_more_hit(brain, clock, found):
    found(*auth_time_outs())
    clock.advance(hours=1)
    brain.observe(auth_time_outs(8))
    brain.tick()
    assert brain.insights.list()[0].counts["hits"] == 6
    assert brain.insights.search()[0].counts["hits"] == 7


def test_a_tick_searches_at_most_every_ten_minutes(brain, clock, found):
    found()
    brain.observe(auth_time_outs())
    clock.advance(minutes=9)
    brain.tick()
    assert brain.insights.list() == []
    clock.advance(minutes=1)
    brain.tick()
    assert len(brain.insights.list()) == 1


def test_observations_do_not_outlive_their_events(brain, clock, found):
    found(call(1, "deploy-secret-project"))
    brain.tick()
    kept = brain.path / "local" / "observations.json"
    assert "deploy-secret-project" in kept.read_text()
    for days in (40, 1, 1):  # The jump is believed, then the events go, and then what quotes them.
        clock.advance(days=days)
        brain.tick()
    assert "deploy-secret-project" not in kept.read_text()


def test_the_commands_list_show_and_dismiss(brain, cli, clock):
    clock.advance(days=2)
    brain.observe(ordinary_work() + auth_time_outs())
    assert "touch auth" in cli("insights", "--dry-run").stdout
    assert brain.insights.list() == []
    id = cli.json("insights")[0]["id"]
    assert "curl localhost/auth/6" in cli("insights", "show", id[:4]).stdout
    cli("insights", "dismiss", id[:4])
    assert cli("insights").stdout == "No insights. Nothing stands out in the activity.\n"


def test_an_error_is_quoted_without_the_hosts_tags():
    found = symptoms.errors("<tool_use_error>Unknown skill: deploy</tool_use_error>", "Skill")
    assert list(found.values()) == ["Unknown skill: deploy"]
