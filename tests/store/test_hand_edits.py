"""State files and settings are for people."""

import json

import pytest
from conftest import tracked

from brain import BrainWarning


@pytest.fixture
def file(brain):
    brain.record("habit:alpha", ok=True, note="first")
    brain.record("skill:beta", ok=True)
    return brain.path / "weights/pathways.json"


def edit(file, change):
    content = json.loads(file.read_text())
    change(content["pathways"])
    file.write_text(json.dumps(content))


def test_an_edit_is_logged_even_straight_after_a_write(brain, file):
    file.write_text(file.read_text().replace("0.3", "0.9", 1))
    assert brain.pathways.get("habit:alpha").weight == 0.9
    assert [(m.actor, m.set) for m in brain.history.log(type="edit")] == [("user", {"weight": 0.9})]


def test_an_edit_back_to_an_old_value_counts_while_the_file_is_current(brain, file):
    brain.pathways.adjust("habit:alpha", 0.6)
    edit(file, lambda items: items["habit:alpha"].update(weight=0.3))
    assert brain.pathways.get("habit:alpha").weight == 0.3


def test_a_stale_file_restored_by_an_editor_keeps_only_its_new_values(brain, file):
    old = file.read_text()
    brain.pathways.adjust("habit:alpha", 0.6)
    brain.record("habit:newer", ok=True)
    file.write_text(old.replace('"notes": "first"', '"notes": "typed"'))
    with pytest.warns(BrainWarning, match="habit:alpha weight 0.3 → 0.6"):
        alpha = brain.pathways.get("habit:alpha")
    assert (alpha.weight, alpha.notes) == (0.6, "typed")
    assert brain.pathways.get("habit:newer").state == "active"


def test_counters_come_from_the_log(brain, file):
    edit(file, lambda items: items["habit:alpha"].update(fires=99))
    with pytest.warns(BrainWarning, match="fires 99 → 1"):
        assert brain.pathways.get("habit:alpha").fires == 1


@pytest.mark.parametrize("ids", [["skill:beta"], ["habit:alpha", "skill:beta"]])
def test_items_deleted_by_hand_are_archived(brain, file, ids):
    edit(file, lambda items: [items.pop(id) for id in ids])
    assert [(each.id, each.state) for each in brain.pathways.list(finished=True)] == [
        (id, "archived") for id in ids
    ]


def test_an_item_added_by_hand_and_unknown_fields_are_kept(brain, file):
    edit(file, lambda items: items.update({"reflex:mine": {"weight": 0.5, "owner": {"team": "ops"}}}))
    file.write_text('{"description": "Ours",' + file.read_text()[1:])
    brain.record("reflex:mine", ok=True)
    file.unlink()
    brain.status()
    content = json.loads(file.read_text())
    assert (content["description"], content["pathways"]["reflex:mine"]["owner"]) == ("Ours", {"team": "ops"})


def test_both_sides_of_a_conflict_are_read(brain, file):
    conflict = (
        '<<<<<<< HEAD\n"weight": 0.3,\n||||||| base\n"weight": 0.1,\n=======\n"weight": 0.7,\n>>>>>>> theirs'
    )
    file.write_text(file.read_text().replace('      "weight": 0.3,', conflict, 1))
    assert brain.pathways.get("habit:alpha").weight == 0.7
    assert "<<<" not in file.read_text()


def test_a_file_saved_on_windows_reads_like_a_clean_one(brain, file):
    before = tracked(brain)
    for path in (file, *brain.path.glob("mutations/*.jsonl")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert brain.history.verify().ok
    assert file.read_bytes() == before["weights/pathways.json"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"fires": 1,', '"fires": 1,,', "line 6"),
        ("0.3", '"heavy"', "habit:alpha: Expected `float`, got `str` - at `$.weight`"),
        ("0.3", "7", "<= 1.0"),
        ('"fires": 1,', '"weight": 0.5,', '"weight" appears twice'),
        ('"skill:beta"', '"habit:alpha": {"weight": 0.7}, "skill:beta"', '"habit:alpha" appears twice'),
        ('"pathways"', '"pathway"', '"pathways" must be'),
    ],
)
def test_a_broken_file_is_explained_and_never_overwritten(cli, file, old, new, said):
    file.write_text(broken := file.read_text().replace(old, new, 1))
    error = cli("record", "habit:alpha", "true", status=3).stderr
    assert error.count("pathways.json") == 1
    assert said in error
    assert "habit:alpha" in cli("status").stdout
    cli("verify", status=1)
    cli("rebuild", status=3)
    assert file.read_text() == broken


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("pathways:\n  strat: 0.4\n", "line 2: `strat` is not a setting of pathways. Try start"),
        ("pathway:\n  start: 0.4\n", "line 1: `pathway` is not a section"),
        ("pathways:\n  start: 0,4\n", "`start`"),
        ("pathways:\n  start: 4\n", "<= 1"),
        ("pathways:\n\tstart: 0.4\n", "line 2"),
        ("pathways:\n  start: 0.4\npathways:\n", "line 3: `pathways` is set twice"),
    ],
)
def test_a_bad_setting_names_its_place(brain, cli, text, said):
    (brain.path / "config.yaml").write_text(text)
    error = cli("status", status=3).stderr
    assert "config.yaml" in error
    assert said in error


def test_every_line_of_the_starter_settings_can_be_uncommented(brain):
    config = brain.path / "config.yaml"
    config.write_text(config.read_text().replace("\n  # ", "\n  "), encoding="utf-8-sig", newline="\r\n")
    assert brain.record("habit:a", ok=True).weight == 0.3
    assert brain.tick().errors == []
