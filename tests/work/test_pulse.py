import subprocess
from datetime import timedelta
from itertools import count

import pytest
from conftest import BIN, START, git
from hypothesis import given
from hypothesis import strategies as st

from brain._app.plugins import open_brain
from brain._work.model import PulseSettings
from brain._work.pressure import PressureModel, Stimulus
from brain._work.pulse import trace

NUMBERS = count()


def say(brain, times=1, **fields):
    """Each message is worth 30 mV."""
    message = {"kind": "message", "speaker": "user"} | fields
    brain.observe([message | {"text": f"Message {next(NUMBERS)}"} for _ in range(times)])


@pytest.mark.parametrize(
    ("happen", "pressure"),
    [
        (lambda brain: brain.record("habit:x", False), 50),
        (lambda brain: brain.observe([{"kind": "task", "text": "Deploy", "ok": False}]), 50),
        (lambda brain: say(brain), 30),
        (lambda brain: brain.observe([{"kind": "commit", "text": "Fix it"}]), 20),
        (lambda brain: brain.board.add("Tidy up"), 15),
        (lambda brain: brain.board.done(brain.board.add("Tidy up").id), 30),
        (lambda brain: brain.record("habit:x", True), 0),
        (lambda brain: say(brain, speaker="agent"), 0),
        (lambda brain: brain.observe([{"kind": "command", "command": "nope", "exit_code": 127}]), 0),
    ],
)
def test_what_adds_pressure_and_how_it_leaks(brain, clock, happen, pressure):
    happen(brain)
    assert brain.pulse.check().pressure == pressure
    clock.advance(minutes=12)
    assert brain.pulse.peek().pressure == pressure / 2


def test_a_resonance_adds_pressure(brain, clock):
    brain.loops.open("Why does the invoice export time out?")
    clock.advance(minutes=1)
    brain.observe([{"kind": "note", "text": "The invoice export got slow after the upgrade"}])
    assert brain.pulse.check().pressure == 25


@pytest.mark.parametrize(("mode", "messages"), [("anxious", 1), ("balanced", 2), ("stoic", 4)])
def test_each_mode_has_its_threshold(brain, mode, messages):
    (brain.path / "config.yaml").write_text(f"pulse:\n  mode: {mode}\n")
    say(brain, messages - 1)
    assert not brain.pulse.check().wake
    say(brain)
    assert brain.pulse.check().wake


def test_the_command_peeks_fires_once_and_says_why(brain, cli):
    assert cli("pulse", "--quiet", status=1).stdout == ""
    say(brain)
    assert "30 mV of 60 (balanced)" in cli("status").stdout
    brain.record("skill:deploy", False, "The disk is full")
    cli("pulse", "--peek")
    cli("pulse", "--dry-run")
    assert "80 mV reached the threshold of 60" in cli("pulse").stdout
    assert "0 mV in the lockout" in cli("pulse", status=1).stdout


def test_lockout_and_then_a_raised_threshold(brain, clock):
    say(brain, 2)
    assert brain.pulse.check().wake
    say(brain, 5)
    clock.advance(seconds=59)
    assert not brain.pulse.check().wake
    clock.advance(seconds=1)
    assert brain.pulse.check().firings[0].threshold == 120
    clock.advance(minutes=2)
    say(brain, 3)
    clock.advance(minutes=3, seconds=59)
    assert not brain.pulse.check().wake
    clock.advance(seconds=1)
    assert brain.pulse.check().firings[0].threshold == 60


def test_a_crossing_between_two_calls_is_not_missed(brain, clock):
    assert not brain.pulse.check().wake
    clock.advance(hours=1)
    say(brain, 2)
    clock.advance(days=2)
    assert [firing.at for firing in brain.pulse.check().firings] == [START + timedelta(hours=1)]
    say(brain, 2)
    assert not brain.pulse.check().wake
    clock.advance(minutes=1)
    assert brain.pulse.check().wake


@pytest.mark.parametrize("every", [3, 60])
def test_the_polling_rate_does_not_matter(brain, clock, every):
    minutes = [1, 2, 3, 4, 4, 5, 20, 21, 22, 23, 50, 50]
    times = [START + timedelta(minutes=minute) for minute in minutes]
    events = [
        {"kind": "message", "speaker": "user", "text": str(n), "ts": str(at)} for n, at in enumerate(times)
    ]
    brain.observe(events)
    fired = []
    for _ in range(-(-60 // every)):
        clock.advance(minutes=every)
        fired += [(firing.at - START).seconds // 60 for firing in brain.pulse.check().firings]
    assert fired == [3, 9, 22, 50]
    traced = trace(open_brain(brain.path), START, clock.now)
    assert [(firing.at - START).seconds // 60 for firing in traced.firings] == fired
    assert (START + timedelta(minutes=1), 30) in traced.points


@given(st.lists(st.integers(0, 3_600), max_size=30), st.integers(0, 4_000))
def test_looking_midway_changes_no_firing(seconds, midway):
    stimuli = [Stimulus(START + timedelta(seconds=s), "message", str(n)) for n, s in enumerate(seconds)]
    end, middle = START + timedelta(hours=2), START + timedelta(seconds=midway)
    whole = PressureModel(PulseSettings(), START).play(stimuli, end)
    halves = PressureModel(PulseSettings(), START).play(stimuli, middle)
    halves.play([each for each in stimuli if each.at > middle], end)
    assert [each.at for each in halves.firings] == [each.at for each in whole.firings]


def test_callers_at_once_fire_once(brain):
    say(brain, 2)
    callers = [subprocess.Popen([BIN / "brain", "pulse"], stdout=subprocess.DEVNULL) for _ in range(3)]
    assert sorted(caller.wait() for caller in callers) == [0, 1, 1]


def test_old_history_does_not_wake_it(brain, clock):
    say(brain, 5, ts=(START - timedelta(hours=2)).isoformat())
    assert not brain.pulse.check().wake
    say(brain, 5, ts=(START - timedelta(days=3)).isoformat())
    assert not brain.pulse.check().wake


def test_it_finds_new_commits_by_itself(brain, project, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", START.isoformat())
    git(project, "init", "--quiet")
    assert not brain.pulse.check().wake
    for number in range(3):
        git(project, "commit", "--allow-empty", "--message", f"Step {number}")
    assert "3 commits" in brain.pulse.check().reason


def test_a_ready_task_wakes_it_every_six_quiet_hours(brain, clock):
    brain.board.add("Only an idea", propose=True)
    clock.advance(hours=7)
    brain.board.add("Tidy up")
    for _ in range(2):
        clock.advance(hours=5, minutes=59)
        assert not brain.pulse.check().wake
        clock.advance(minutes=1)
        assert "Tidy up" in brain.pulse.check().reason


def test_a_clock_put_back_does_not_mute_it(brain, clock):
    clock.advance(days=300)
    say(brain, 2)
    assert brain.pulse.check().wake
    clock.set(START)
    say(brain, 2)
    assert brain.pulse.check().wake
