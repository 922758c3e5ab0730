import os
import runpy
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from brain import BrainWarning, InputError

SHIPPED = Path(__file__).parents[2] / "reflexes"
TIMING, VAGUENESS = (runpy.run_path(str(SHIPPED / name)) for name in ("timing.py", "vagueness.py"))


def values(brain, *names):
    (timing,) = (reflex for reflex in brain.reflexes.list() if reflex.name == "timing")
    return tuple(timing.values[name] for name in names or ("URGENT", "GAP_MINUTES"))


@pytest.mark.parametrize(
    ("when", "urgency", "notify"),
    [
        ("02T22:59", 0.1, True),
        ("02T23:00", 0.69, False),
        ("02T23:00", 0.7, True),
        ("03T07:59", 0.1, False),
        ("03T08:00", 0.1, True),
        ("07T09:59", 0.1, False),  # A Saturday.
        ("08T09:59", 0.1, False),
        ("08T10:00", 0.1, True),
    ],
)
def test_quiet_hours(when, urgency, notify):
    assert TIMING["decide"](urgency, datetime.fromisoformat(f"2026-03-{when}Z"), None)[0] is notify


def test_timing_keeps_a_gap_between_notices(brain, cli, clock):
    cli("reflex", "run", "timing", "check", "0.8", "--peek")
    cli("reflex", "run", "timing", "check", "0.8")
    clock.advance(minutes=29)
    assert "can go at 09:30" in cli("reflex", "run", "timing", "check", "0.8", status=1).stdout
    clock.advance(minutes=1)
    cli("reflex", "run", "timing", "check", "0.8")
    assert "from 0 to 1" in cli("reflex", "run", "timing", "check", "nan", status=2).stderr


def test_timing_runs_alone_and_goes_by_local_time(brain, clock):
    clock.set(datetime(2026, 3, 2, 15, tzinfo=UTC))
    command = [sys.executable, "-I", "-S", brain.path / "reflexes/timing.py", "check", "0.5"]
    done = subprocess.run(command, env=os.environ | {"TZ": "JST-9"}, capture_output=True, text=True)
    assert (done.returncode, done.stdout[:23]) == (1, "Stay quiet: it is 00:00")


@pytest.mark.parametrize(
    ("prompt", "vague"),
    [
        ("Build a comprehensive test suite", True),
        ("Make it Production Ready, e.g. with CI/CD and/or Node.js.", True),
        ("An enterprise-grade API like https://example.com/api.html, version 2.0", True),
        ("robust " + "a/." * 100_000, True),
        ("Build a robust, scalable platform for Acme by Friday", True),
        ("Get the app production-ready", True),
        ("Renew the comprehensive car insurance", False),
        ("Make a reservation at Enterprise for a van", False),
        ("Find a robust suitcase under €150", False),
        ("Compare comprehensive cover from Aviva and Admiral", False),
        ("Make `parser.py` robust.", False),
        ("Make (src/parser) robust", False),
        ("A scalable billing/ folder", False),
        ("A production-ready Dockerfile", False),
        (r"Make C:\app\main robust", False),
        ("Rename the button", False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_vagueness(prompt, vague):
    assert (VAGUENESS["rewritten"](prompt) != prompt) is vague


def test_only_the_named_reflex_runs(brain, cli):
    (brain.path / "reflexes/argparse.py").write_text("raise SystemExit(9)")
    assert (
        "write a short spec"
        in cli("reflex", "run", "vagueness", "check", "Be robust", status=1).stdout.lower()
    )
    assert "no reflex" in cli("reflex", "run", "../config", status=2).stderr
    assert "Notify the user now" in cli("reflex").stdout


def test_review_patches_the_numbers_alone_and_undo_restores_them(brain, cli):
    path = brain.path / "reflexes/timing.py"
    path.write_bytes(before := b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    brain.record("reflex:timing", False, "Too noisy: it woke me for a lint warning")
    cli("review", "--dry-run")
    assert path.read_bytes() == before
    assert "too noisy: URGENT 0.7 → 0.75, GAP_MINUTES 30 → 40" in cli("review").stdout
    assert path.read_bytes() == before.replace(b"= 0.7 ", b"= 0.75 ").replace(b"= 30 ", b"= 40 ")
    cli("undo")
    assert path.read_bytes() == before
    shutil.rmtree(brain.path / "local")
    cli("tick")
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("ok", "note", "expected"),
    [
        (False, "missed the outage", (0.65, 20)),
        (False, "not noisy, but it missed one", (0.65, 20)),
        (False, "it crashed", (0.7, 30)),
        (True, "kept the noise down", (0.7, 30)),
    ],
)
def test_feedback_is_heeded_once(brain, ok, note, expected):
    brain.record("reflex:timing", ok, note)
    brain.tick()
    brain.tick()
    assert values(brain) == expected


def test_tuning_stays_within_its_bounds(brain):
    for _ in range(12):
        brain.reflexes.tune("timing", "missed")
    assert values(brain) == (0.4, 10)
    brain.reflexes.tune("timing", "too noisy")
    assert values(brain) == (0.45, 20)
    with pytest.raises(InputError, match="from 0 to 24"):
        brain.reflexes.set("timing", "QUIET_FROM", 25)
    with pytest.raises(InputError, match="which way"):
        brain.reflexes.tune("timing", "hmm")


def test_a_hand_edit_outranks_the_log(brain, cli):
    brain.reflexes.set("timing", "gap_minutes", 50)
    path = brain.path / "reflexes/timing.py"
    path.write_text(path.read_text().replace("= 50 ", "= 90 "))
    brain.tick()
    assert "edited by hand: GAP_MINUTES 50 → 90" in cli("log").stdout
    brain.reflexes.tune("timing", "too noisy")
    assert values(brain) == (0.75, 100)


def test_a_broken_block_is_named_and_its_feedback_waits(brain):
    path = brain.path / "reflexes/timing.py"
    path.write_text((sound := path.read_text()).replace("= 0.7 ", "= 0,7 "))
    brain.record("reflex:timing", False, "too noisy")
    with pytest.warns(BrainWarning, match=r"timing.py: line \d+"):
        assert brain.tick().errors == []
    path.write_text(sound)
    brain.tick()
    assert values(brain) == (0.75, 40)


def test_a_tuned_vagueness_reaches_the_run(brain):
    brain.reflexes.tune("vagueness", "too noisy")
    brain.board.add("Make it robust")
    assert "Read the code" not in brain.board.next().prompt


def test_the_briefing_gives_the_path_of_a_proven_skill(brain):
    (brain.path / "skills").mkdir()
    for name in ("proven", "new"):
        (brain.path / f"skills/{name}.sh").write_text("true")
        brain.record(f"skill:{name}", True)
    brain.pathways.adjust("skill:proven", 0.8)
    assert str(brain.path / "skills/proven.sh") in brain.context().text
    assert "new.sh" not in brain.context().text
