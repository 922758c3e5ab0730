"""Asking the log: log, why, --as-of, undo and rebuild."""

import shutil

import pytest
from conftest import tracked


@pytest.fixture
def story(brain, clock):
    for _ in range(3):
        brain.record("habit:a", ok=True, note="Went well")
    clock.advance(days=1)
    brain.pathways.review()
    clock.advance(days=1)
    brain.record("skill:bee", ok=False, note="Stung")
    return brain


def test_log_filters(story, cli):
    assert [entry["type"] for entry in cli.json("log", "habit:a")] == [
        "neurogenesis",
        *["outcome"] * 3,
        "strengthen",
    ]
    assert len(cli.json("log", "--since", "2026-03-03")) == 3
    assert [entry["target"] for entry in cli.json("log", "--since", "1h", "--type", "outcome")] == [
        "skill:bee"
    ]
    assert len(cli.json("log", story.history.log()[0].id[:6])) == 2
    cli("log", "--since", "03/02/2026", status=2)
    cli("log", "nothing", status=2)


def test_the_summary_says_what_was_learned_and_forgotten(story, cli):
    story.pathways.adjust("habit:a", 0)
    story.prune()
    summary = cli.json("log", "--since", "2026-03-04", "--summary")
    assert [change["target"] for change in summary["learned"] + summary["forgotten"]] == [
        "skill:bee",
        "habit:a",
    ]
    assert "Forgotten" in cli("log", "--summary").stdout


def test_why_goes_from_the_evidence_to_today(story, cli):
    told = cli("why", "habit:a").stdout
    assert (
        told.index("Went well") < told.index("Strengthened: 0.30 → 0.35") < told.index("Today it is active")
    )
    story.observe(
        [{"kind": "command", "command": "pyton x", "exit_code": 127, "output": "pyton: command not found"}]
    )
    story.tick()
    assert "$ pyton x" in cli("why", story.lessons.list()[0].id[:8]).stdout


def test_as_of_shows_that_day(story, cli):
    before = tracked(story)
    assert [(p["id"], p["weight"]) for p in cli.json("status", "--as-of", "2026-03-02")["pathways"]] == [
        ("habit:a", 0.3)
    ]
    assert "Stung" not in cli("context", "--as-of", "2026-03-03").stdout
    assert "Stung" in cli("context", "--as-of", "2026-03-04").stdout
    assert tracked(story) == before


def test_undo_walks_back_by_new_mutations(story, cli):
    lines = len(story.history.log())
    cli("undo")
    assert (story.pathways.get("skill:bee").state, story.pathways.get("skill:bee").fires) == ("archived", 0)
    cli("undo")
    assert story.pathways.review().changes == []
    assert story.pathways.get("habit:a").weight == 0.3
    cli("undo")
    assert story.pathways.get("habit:a").recent == (1, 1)
    assert len(story.history.log()) == lines + 3
    assert story.history.verify().ok


def test_undo_refuses_what_a_later_change_depends_on(story, cli):
    outcome = story.history.log("habit:a", type="outcome")[-1]
    assert "depends on it: strengthen" in cli("undo", outcome.id[:8], status=3).stderr
    cli("undo", "habit:a")
    cli("undo", outcome.id[:8])
    assert "undone already" in cli("undo", outcome.id[:8], status=3).stderr


def test_an_earlier_outcome_can_be_undone_under_a_later_one(brain):
    for worked in (True, False, True):
        brain.record("habit:a", ok=worked, note=str(worked))
    brain.history.undo(brain.history.log(type="outcome")[1].id)
    pathway = brain.pathways.get("habit:a")
    assert (pathway.fires, pathway.failures, pathway.failure_note, pathway.recent) == (2, 0, None, (1, 1))


def test_rebuild_restores_the_files(story, cli):
    before = tracked(story)
    (story.path / "weights/pathways.json").unlink()
    shutil.rmtree(story.path / "local")
    assert cli.json("rebuild") == {"changed": ["weights/pathways.json"]}
    assert tracked(story) == before


def test_forgetting_cannot_be_undone(brain, cli):
    brain.memory.forget(*brain.memory.ingest([{"text": "Staging moved"}]).added)
    assert "--revive" in cli("undo", status=3).stderr
    cli("remember", "Staging moved", "--revive")
    assert [hit.text for hit in brain.memory.recall("staging")] == ["Staging moved"]


def test_a_reflection_that_was_undone_can_be_handed_in_again(brain):
    brain.reflect({"root_causes": ["The cache was stale"]})
    brain.history.undo()
    assert "stale" not in brain.context().text
    brain.reflect({"root_causes": ["The cache was stale"]})
    assert "stale" in brain.context().text


def test_a_task_that_was_taken_back_leaves_no_episode(brain):
    brain.board.add("Paint the shed")
    brain.history.undo()
    brain.tick()
    assert brain.memory.recall("shed") == []
