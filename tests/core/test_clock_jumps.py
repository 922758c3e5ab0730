"""One day under a wrong clock ages nothing, and holds nothing up afterwards."""

from datetime import timedelta

import pytest
from conftest import START

from brain import Brain, BrainWarning

MISTAKE = {"kind": "command", "command": "pyton x", "exit_code": 127, "output": "pyton: command not found"}


@pytest.fixture
def used(project, clock):
    (project / ".brain/mutations").mkdir(parents=True)
    brain = Brain.open()
    brain.record("habit:idle", ok=True)
    brain.habits.set("technical.editor", "vim", learned_by="inference")
    brain.loops.open("Why is the export slow?", expires=timedelta(days=12))
    brain.observe([MISTAKE])
    return brain


def label(brain):
    kept = (
        brain.lessons.list(),
        brain.habits.list(),
        brain.loops.list(),
        brain._brain.activity.select(last=1),
    )
    return [*map(len, kept), brain.pathways.get("habit:idle").weight]


@pytest.mark.parametrize("ticked_before", [False, True])
@pytest.mark.parametrize("days", [40, 3650, -200, -3650])
def test_a_tick_under_a_wrong_clock(used, clock, days, ticked_before):
    if ticked_before:
        used.tick()
        used.observe([MISTAKE | {"command": "pyton y"}])
    clock.advance(days=days)
    for _ in range(2):
        assert used.tick().errors == []
    assert {each.timestamp for each in used.history.log()} == {START}
    clock.set(START + timedelta(days=1))
    used.tick()
    assert label(used) == [1, 1, 1, 1, 0.3]
    clock.advance(days=12)
    used.record("habit:other", ok=True)
    used.tick()
    assert label(used) == [1, 1, 0, 1, 0.28]


def test_a_day_of_work_under_a_wrong_clock(used, clock):
    used.tick()
    clock.advance(days=3650)
    used.record("habit:other", ok=True)
    used.observe([{"kind": "note", "text": "Still here"}])
    used.tick()
    used.pathways.review()
    used.loops.scan()
    with pytest.warns(BrainWarning, match="the clock has jumped"):
        used.prune()
    assert label(used) == [1, 1, 1, 1, 0.3]
    assert len(used._brain.activity.select()) == 2


def test_a_real_absence_counts_from_the_second_day_back(used, clock):
    used.tick()
    clock.advance(days=400)
    used.tick()
    assert label(used) == [1, 1, 1, 1, 0.3]
    clock.advance(days=1)
    used.tick()
    assert label(used)[:4] == [0, 0, 0, 0]
