"""Jobs, links, adjustments and skills: the cases that the assistant's month does not meet."""

import random
from datetime import timedelta

import pytest
from conftest import START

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


def test_a_monthly_job_does_not_decay(brain, cli, clock):
    for _ in range(5):
        cli("exec", "reflex:rent", "--", "true")
        clock.advance(days=30)
        brain.record("habit:other", ok=True)
        brain.pathways.review()
    assert brain.history.log(type="decay") == []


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
