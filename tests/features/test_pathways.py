import json

import pytest
from conftest import tracked

from brain import BrainWarning, InputError


def record(brain, id, outcomes, note=""):
    for outcome in outcomes:
        brain.record(id, outcome == "+", note)


def weight(brain, id):
    return brain.pathways.get(id).weight


def live_a_day(brain, clock):
    clock.advance(days=1)
    brain.observe([{"kind": "note", "text": "still here"}])
    brain.pathways.review()


def test_starting_weights(brain):
    assert brain.record("habit:read-first", ok=True).weight == 0.3
    assert brain.record("instinct:safe-delete", ok=True).weight == 0.85


@pytest.mark.parametrize(
    ("word", "worked"),
    [("TRUE", 1), ("Yes", 1), ("1", 1), ("success", 1), ("false", 0), ("NO", 0), ("0", 0), ("Failure", 0)],
)
def test_outcome_words(brain, cli, word, worked):
    assert cli.json("record", "habit:a", word)["successes"] == worked


@pytest.mark.parametrize("word", ["ture", "maybe", "", "2"])
def test_any_other_outcome_is_refused(brain, cli, word):
    assert "not an outcome" in cli("record", "habit:a", word, status=2).stderr
    assert brain.history.log() == []


def test_a_near_miss_is_recorded_as_typed_with_a_hint(brain):
    brain.record("habit:read-first", ok=True)
    with pytest.warns(BrainWarning, match="Did you mean habit:read-first"):
        brain.record("habit:read-frist", ok=True)
    assert len(brain.pathways.list()) == 2


def test_a_note_may_start_with_a_flag(brain, cli):
    assert cli.json("record", "habit:a", "false", "-rf hit the cache")["notes"] == "-rf hit the cache"


def test_a_good_day_does_not_overwrite_a_scar(brain):
    brain.record("habit:a", ok=False, note="Dropped the table")
    brain.record("habit:a", ok=True, note="Fine today")
    assert "Dropped the table" in brain.context().text


@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [
        ("++", 0.3),
        ("+++", 0.35),
        ("-++++", 0.35),
        ("-+++", 0.3),
        ("--++", 0.3),
        ("--+", 0.2),
        ("-" * 30 + "+" * 16, 0.35),
    ],
)
def test_review_moves_one_step(brain, outcomes, expected):
    record(brain, "habit:a", outcomes)
    brain.pathways.review()
    assert weight(brain, "habit:a") == expected


def test_with_nothing_new_a_hundred_reviews_change_nothing(brain):
    record(brain, "habit:a", "+++")
    brain.pathways.review()
    before = tracked(brain)
    assert not any(brain.pathways.review().changes for _ in range(100))
    assert tracked(brain) == before


@pytest.mark.parametrize(("past", "new", "expected"), [("+" * 9, "-", 0.35), ("-" * 9, "+", 0.2)])
def test_no_step_goes_against_all_the_new_outcomes(brain, past, new, expected):
    for outcomes in (past, new):
        record(brain, "habit:a", outcomes)
        brain.pathways.review()
    assert weight(brain, "habit:a") == expected


def test_review_says_what_moved_and_what_waits(brain, cli):
    record(brain, "habit:good", "+++")
    record(brain, "skill:young", "+")
    before = tracked(brain)
    rehearsed = cli("review", "--dry-run").stdout
    assert tracked(brain) == before
    assert rehearsed == cli("review").stdout
    assert "0.30 → 0.35" in rehearsed
    assert "skill:young (2 more)" in rehearsed


def test_decay_starts_after_a_week_and_comes_once_a_day(brain, clock):
    record(brain, "habit:a", "+")
    for _ in range(6):
        live_a_day(brain, clock)
    assert weight(brain, "habit:a") == 0.3
    live_a_day(brain, clock)
    clock.advance(hours=5)
    brain.pathways.review()
    assert weight(brain, "habit:a") == 0.28


def test_decay_rests_during_a_holiday(brain, clock):
    record(brain, "habit:a", "+")
    for _ in range(60):
        clock.advance(days=1)
        brain.pathways.review()
    assert weight(brain, "habit:a") == 0.16
    live_a_day(brain, clock)
    assert weight(brain, "habit:a") == 0.14


def test_an_event_from_the_future_does_not_end_a_holiday(brain, clock):
    record(brain, "habit:a", "+")
    brain.observe([{"kind": "note", "text": "A slip of the hand", "ts": "2062-03-02T09:00:00Z"}])
    clock.advance(days=92)
    brain.pathways.review()
    assert weight(brain, "habit:a") == 0.3


def test_floors_hold(brain):
    for _ in range(4):
        for id in ("instinct:one", "reflex:two", "skill:three"):
            record(brain, id, "---")
        brain.pathways.review()
    assert [each.weight for each in brain.pathways.list()] == [0.8, 0.2, 0.1]
    with pytest.raises(InputError, match="floor"):
        brain.pathways.adjust("instinct:one", 0.5)


def test_failing_out_leaves_a_scar_for_a_month_and_an_outcome_revives(brain, clock):
    for _ in range(3):
        record(brain, "habit:bulk", "---", "Hit the rate limit")
        brain.pathways.review()
    assert brain.pathways.list() == []
    assert "habit:bulk" in json.loads((brain.path / "weights/pruned.json").read_text())["pathways"]
    assert {m.type for m in brain.history.log()} == {"neurogenesis", "outcome", "weaken", "prune"}
    clock.advance(days=29)
    assert "Hit the rate limit" in brain.context().text
    clock.advance(days=2)
    assert "habit:bulk" not in brain.context().text
    revived = brain.record("habit:bulk", ok=True)
    assert (revived.weight, revived.fires, revived.state) == (0.3, 10, "active")


def test_a_scar_on_a_floor_heals_after_a_month(brain, clock):
    record(brain, "skill:ocr", "---", "Ran out of memory")
    brain.pathways.review()
    clock.advance(days=29)
    assert "Ran out of memory" in brain.context().text
    clock.advance(days=2)
    assert "skill:ocr" not in brain.context().text


def test_an_old_failure_is_not_the_note_of_what_works_again(brain, cli, clock):
    brain.record("reflex:backup", ok=False, note="The disk was full")
    brain.record("reflex:backup", ok=True)
    brain.pathways.adjust("reflex:backup", 0.9)
    clock.advance(days=8)
    assert "reflex:backup (0.90): it worked 1 of its last 2 times.\n" in brain.context().text
    assert "disk" not in cli("status").stdout
    assert "last failure  The disk was full" in cli("status", "reflex:backup").stdout


def test_one_that_only_faded_leaves_no_scar(brain, clock):
    record(brain, "habit:a", "+")
    for _ in range(22):
        live_a_day(brain, clock)
    assert brain.pathways.get("habit:a").state == "pruned"
    assert "habit:a" not in brain.context().text


def test_every_number_is_a_setting(brain):
    (brain.path / "config.yaml").write_text(
        "pathways:\n  start: 0.5\n  min_outcomes: 1\n  strengthen_by: 0.25\n"
    )
    record(brain, "habit:a", "+")
    brain.pathways.review()
    assert weight(brain, "habit:a") == 0.75


@pytest.mark.parametrize("value", ["1.5", "-0.1", "nan", "heavy"])
def test_adjust_refuses_what_is_no_weight(brain, cli, value):
    record(brain, "habit:a", "+")
    cli("adjust", "habit:a", value, status=2)
    assert weight(brain, "habit:a") == 0.3


def test_status_shows_weight_rate_trend_and_note(brain, cli):
    record(brain, "habit:a", "-++++", "Résumé sent")
    cli("review")
    row = next(line for line in cli("status").stdout.splitlines() if line.startswith("habit:a"))
    assert row.split() == [
        "habit:a",
        "████░░░░░░",
        "0.35",
        "↑",
        "80%",
        "of",
        "5",
        "just",
        "now",
        "Résumé",
        "sent",
    ]
    assert "✗✓✓✓✓" in cli("status", "habit:a").stdout
