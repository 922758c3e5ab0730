import json

import pytest

from brain import BrainError, BrainWarning


def test_a_correction_is_briefed_and_an_inference_is_a_hypothesis(brain, cli):
    cli("habits", "set", "communication.tone", "short", "and", "dry")
    cli("habits", "set", "technical.editor", "vim", "--learned-by", "inference")

    assert "tone: short and dry" in brain.context().text
    assert "vim" not in brain.context().text
    assert "vim" in cli("habits").stdout.partition("Hypotheses")[2]
    saved = json.loads((brain.path / "habits/preferences.json").read_text())
    entry = saved["technical"]["editor"]
    assert (entry["value"], entry["confidence"], entry["learnedBy"]) == ("vim", 0.4, "inference")
    assert saved["lifestyle"] == {}


def test_confirming_makes_a_habit_of_a_hypothesis_and_contradicting_unmakes_it(brain, cli):
    brain.habits.set("technical.editor", "vim", learned_by="inference")
    assert [brain.habits.confirm("editor").confidence for _ in range(2)] == [0.58, 0.71]
    assert "by reinforcement, briefed" in cli("habits", "get", "editor").stdout
    assert "a hypothesis" in cli("habits", "contradict", "technical.editor").stdout


def test_a_correction_outranks_an_inference(brain):
    brain.habits.set("technical.editor", "nano", learned_by="inference", confidence=1)
    assert brain.habits.set("technical.editor", "vim").value == "vim"
    with pytest.warns(BrainWarning, match="stays vim"):
        assert (
            brain.habits.set("technical.editor", "nano", learned_by="inference", confidence=1).value == "vim"
        )
    assert brain.habits.confirm("editor").learned_by == "correction"
    assert brain.habits.set("technical.editor", "helix").value == "helix"


def test_a_value_can_be_false_or_structured(brain):
    brain.habits.set("communication.emoji", False)
    brain.habits.set("lifestyle.quiet", {"from": 23, "to": 8})
    assert "emoji: false" in brain.context().text
    assert brain.habits.get("quiet").value == {"from": 23, "to": 8}


BAD_INPUT = [
    (["set", "editor", "vim"], "CATEGORY.NAME"),
    (["set", "tecnical.editor", "vim"], "communication, lifestyle, technical"),
    (["set", "technical.editor", "vim", "--confidence", "80"], "from 0 to 1"),
    (["set", "technical.editor", "vim", "--confidence", "nan"], "from 0 to 1"),
    (["set", "technical.editor", " "], "needs a value"),
    (["confirm", "editor"], "no habit"),
]


def test_bad_input(brain, cli):
    for arguments, said in BAD_INPUT:
        assert said in cli("habits", *arguments, status=2).stderr
    assert brain.habits.list() == []


def test_a_file_that_an_agent_kept_for_brainmd_loses_nothing(brain):
    path = brain.path / "habits/preferences.json"
    written = {
        "version": 1,
        "communication": {"tone": {"value": "dry", "confidence": 0.8, "source": "explicit correction"}},
        "lifestyle": {"sleep": {"from": 23, "to": 7, "confidence": 0.5}},
        "music": {"genre": "jazz"},
    }
    path.write_text("\ufeff" + json.dumps(written, indent=2), newline="\r\n")
    brain.habits.set("music.volume", "low")

    assert [(each.id, each.value, each.learned_by) for each in brain.habits.list()] == [
        ("communication.tone", "dry", "correction"),
        ("lifestyle.sleep", {"from": 23, "to": 7}, "inference"),
        ("music.genre", "jazz", "inference"),
        ("music.volume", "low", "correction"),
    ]
    saved = json.loads(path.read_text())
    assert (saved["version"], saved["communication"]["tone"]["source"]) == (1, "explicit correction")
    assert not brain.history.verify().problems


def test_editing_and_deleting_by_hand(brain):
    brain.habits.set("technical.editor", "vim")
    brain.habits.set("technical.shell", "fish")
    path = brain.path / "habits/preferences.json"
    saved = json.loads(path.read_text())
    saved["technical"]["editor"]["value"] = "helix"
    del saved["technical"]["shell"]
    path.write_text(json.dumps(saved))
    assert [each.value for each in brain.habits.list()] == ["helix"]
    assert brain.habits.set("technical.shell", "zsh", learned_by="inference").value == "zsh"


def test_a_broken_file_is_named_and_kept(brain):
    path = brain.path / "habits/preferences.json"
    path.write_text('{"technical": []}')
    with pytest.warns(BrainWarning), pytest.raises(BrainError, match='"technical" must be an object'):
        brain.habits.set("technical.editor", "vim")
    assert path.read_text() == '{"technical": []}'


def test_a_hypothesis_that_nothing_touches_is_archived(brain, clock):
    brain.habits.set("technical.editor", "vim")
    for name in ("wakes", "runs"):
        brain.habits.set(f"lifestyle.{name}", "07:00", learned_by="inference")
    clock.advance(days=60)
    brain.habits.confirm("lifestyle.runs")
    clock.advance(days=31)
    assert [each.target for each in brain.prune().changes] == ["lifestyle.wakes"]
    assert {each.id for each in brain.habits.list()} == {"technical.editor", "lifestyle.runs"}
    assert brain.habits.set("lifestyle.wakes", "07:00", learned_by="inference").state == "active"


def test_a_secret_is_refused_as_a_name(brain):
    with pytest.raises(BrainError, match="looks like a secret"):
        brain.habits.set(f"technical.ghp_{'a1' * 18}", "vim")
