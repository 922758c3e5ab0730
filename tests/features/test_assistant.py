"""Jobs, links, adjustments and skills: the cases that the assistant's month does not meet."""

import random
from datetime import timedelta

import pytest
from conftest import START
from msgspec.structs import replace

from brain._features.pathways import jobs, links
from brain._features.pathways.model import Pathway


@pytest.mark.parametrize(
    ("days", "today", "is_late"),
    [
        (range(10), 10.2, False),
        (range(10), 10.6, True),
        ([day for day in range(19) if day % 7 < 5], 21.2, False),
        (range(5), 7.2, False),
        ([0, 31, 59, 90], 122, False),
        ([0, 31, 59, 90], 126, True),
        ([0, 1.3, 5.7, 6.2, 15.5], 60, False),
    ],
)
def test_a_job_is_late_by_its_own_rhythm(days, today, is_late):
    job = Pathway("reflex:a", runs=tuple(START + timedelta(days=day) for day in days))
    assert (jobs.late_by(job, START + timedelta(days=today)) is not None) == is_late


@pytest.mark.parametrize(
    ("rests", "said"), [((), "every day"), ((5, 6), "on weekdays"), ((2,), "on most days")]
)
def test_a_job_that_rests_is_not_called_daily(rests, said):
    days = (START + timedelta(days=day) for day in range(18))
    assert jobs.schedule(Pathway("reflex:a", runs=tuple(d for d in days if d.weekday() not in rests))) == said


def test_a_monthly_job_does_not_decay(brain, cli, clock):
    for _ in range(5):
        cli("exec", "reflex:rent", "--", "true")
        clock.advance(days=30)
        brain.record("habit:other", ok=True)
        brain.pathways.review()
    assert brain.history.log(type="decay") == []


@pytest.mark.parametrize(("hours", "late"), [(range(24), [False, True]), (range(9, 17), [False, False])])
def test_a_frequent_job_is_late_within_the_day(hours, late):
    job = Pathway("reflex:mail")
    for when in (START + timedelta(days=day, hours=hour) for day in range(10) for hour in hours):
        pushed = jobs.run_at(job, when, by_exec=True)
        lists = {name: (*getattr(job, name), *push.items)[-push.limit :] for name, push in pushed.items()}
        job = replace(job, last_fired=when, **lists)
    assert [jobs.late_by(job, when + timedelta(hours=n)) is not None for n in (2, 15)] == late
    assert jobs.schedule(job) == "several times a day"


def test_a_recorded_reflex_is_watched_as_a_job(brain, cli, clock):
    for night in range(12):
        clock.advance(days=1)
        for id in ("reflex:backup", "habit:read-first"):
            brain.record(id, ok=night < 9)
    assert "reflex:backup has failed its last 3 runs" in cli("pulse").stdout
    clock.advance(days=2)
    assert "reflex:backup is overdue" in cli("status").stdout
    assert brain.context().text.count("overdue") == 1


def test_a_run_with_nothing_to_do_passes_on_a_failing_job_once(brain, cli, clock):
    said = []
    for _ in range(4):
        clock.advance(days=1)
        cli("exec", "reflex:backup", "--", "false", status=1)
        said.append("reflex:backup has failed" in cli("run", "--if-pulse", "--agent", "cat").stderr)
    assert said == [False, False, True, False]


def test_advice_that_says_nothing_is_never_briefed(brain):
    for reason in ("", "The agent exited 1."):
        brain.board.fail(brain.board.add(f"Scan the letters {len(reason)}").id, reason)
    assert brain.reflect().root_causes == ()
    empty = ["Find out why `npm test` failed", "Be more careful next time", "None"]
    brain.reflect({"root_causes": empty, "adjustments": empty})
    assert brain.context().items == []
    brain.reflect({"adjustments": ["Find out Dana's plans before booking"]})
    assert "Dana's plans" in brain.context().text


def test_an_adjustment_can_be_dismissed_for_good(brain, cli):
    brain.reflect({"adjustments": ["Book trains early"]})
    (hit,) = brain.memory.recall("adjustments")
    cli("reflect", "--dismiss", hit.id[:6])
    brain.reflect({"adjustments": ["Book trains early."]})
    assert "trains" not in brain.context().text


def test_long_superseded_statements_leave_the_live_file_and_can_come_back(brain, monkeypatch):
    monkeypatch.setattr("brain._features.memory.plugin._SUPERSEDED_KEPT", 1)
    _, lisbon, faro = (
        brain.statements.add(
            subject="Dana", predicate="lives in", object=city, valid_at=START - timedelta(days)
        )
        for city, days in (("Porto", 30), ("Lisbon", 20), ("Faro", 10))
    )
    brain.tick()
    assert "Porto" not in (brain.path / "memory/statements.jsonl").read_text()
    assert "before that Porto" in str(brain.memory.recall("where does Dana live?")[0])
    brain.statements.reject(lisbon.id, faro.id)
    assert [each.object for each in brain.statements.list()] == ["Porto"]


def test_independent_pathways_are_seldom_linked():
    def session(dice):
        return {
            id: links.Outcome("", START, id, dice.random() < 0.7) for id in "abcde" if dice.random() < 0.6
        }

    histories = ([session(dice) for _ in range(40)] for dice in map(random.Random, range(50)))
    assert sum(bool(links.find(history, 0.01)) for history in histories) <= 1


def test_a_link_decays_away(brain, clock):
    for pair in ["ab", "c"] * 7:
        clock.advance(hours=1)
        for name in pair:
            brain.record(f"habit:{name}", ok=True)
    brain.tick()
    assert brain.history.why("habit:a").links[0].endswith("(1.00)")
    clock.advance(days=31)
    assert brain.history.why("habit:a").links[0].endswith("(0.49)")
    for days in (50, 1):
        clock.advance(days=days)
        brain.tick()
    assert brain.history.why("habit:a").links == []


def test_an_adjustment_lasts_until_it_is_superseded(brain):
    for text in ("Send the report at 9", "Book trains early", "Send the report at 8"):
        brain.reflect({"adjustments": [text]})
    briefing = brain.context().text
    assert [said in briefing for said in ("at 9", "trains", "at 8")] == [False, True, True]


@pytest.mark.parametrize("rest", [[], ["make lint", "git push"]])
def test_edit_test_and_commit_is_no_skill(brain, rest):
    work = ["make test", "git commit", *rest]
    steps = [(f"s{n}", step) for n in range(3) for step in (f"echo {n} >> a.py", *work)]
    brain.observe([{"kind": "command", "session": id, "command": step, "ok": True} for id, step in steps])
    brain.tick()
    assert [each for each in brain.inbox.list() if each.kind == "skill"] == []


@pytest.mark.parametrize(
    ("last", "written"), [("site publish", ["site-build-publish-2"]), ("git push --force", [])]
)
def test_a_skill_is_safe_and_overwrites_nothing(brain, last, written):
    own = brain.path / "skills/site-build-publish/SKILL.md"
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    steps = [(f"s{n}", step) for n in range(3) for step in ("site build", "site check", last)]
    brain.observe([{"kind": "command", "session": id, "command": step, "ok": True} for id, step in steps])
    brain.tick()
    for entry in brain.inbox.list():
        brain.inbox.approve(entry)
    assert [path.parent.name for path in brain.path.glob("skills/*/SKILL.md") if path != own] == written
    assert own.read_text() == "mine"
