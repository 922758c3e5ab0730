"""What all the commands and methods have in common."""

import inspect
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from conftest import START, tracked

import cortex
from brain import Brain, BrainError, InputError

FINISHING = ["board", "guidelines", "insights", "lessons", "loops", "statements"]


@pytest.mark.parametrize("group", ["", "habits", "inbox", "reflex", *FINISHING])
def test_each_command_is_described_on_one_line_of_80_columns(cli, group):
    text = cli.process("help", "--all").stdout if not group else cli(group, "--help").stdout
    listed = text.partition("Commands:\n" if group else "started:\n")[2].partition("Example:")[0].splitlines()
    assert listed
    assert not [line for line in listed if len(line) > 80 or line.endswith("...") or line.startswith("   ")]


def test_help_starts_with_few_commands_and_leads_to_the_rest(cli):
    front, everything = (
        set(re.findall(r"(?m)^  ([a-z]+)  ", cli(*words).stdout)) for words in (["--help"], ["help", "--all"])
    )
    assert {"record", "review", "status", "loops", "reflect", "prune"} <= front
    assert len(front) <= 16
    assert everything == {path.stem for path in Path(cortex.__file__).parent.glob("[a-z]*.py")}
    assert cli("help", "loops", "open").stdout == cli("loops", "open", "--help").stdout
    assert "no command 'shut'" in cli("help", "loops", "shut", status=2).stderr


def test_a_new_config_shows_ten_settings_that_can_each_be_switched_on(brain, cli):
    config = brain.path / "config.yaml"
    text, count = re.subn(r"(?m)^  # ", "  ", config.read_text())
    assert count == 10
    config.write_text(text.replace('"balanced"', "stoic"))
    assert "stoic" in cli("pulse", "--json", status=1).stdout


def test_every_method_has_a_docstring():
    for kind in (Brain, *(getattr(Brain, name) for name in Brain.__annotations__)):
        for name, method in inspect.getmembers(kind, inspect.isroutine):
            assert name.startswith("_") or method.__doc__, name


@pytest.mark.parametrize("group", FINISHING)
def test_lists_are_asked_for_alike_and_are_empty_alike(brain, cli, group):
    things = "tasks" if group == "board" else group
    assert cli(group).stdout.startswith(f"No {things}. ")
    assert cli(group, "--finished").stdout == f"No finished {things}.\n"
    assert cli(group, "--json", "--finished").stdout == "[]\n"
    assert getattr(brain, group).list(finished=True) == []


def test_a_dry_run_of_a_direct_command_changes_nothing(brain, cli):
    live, closed = (brain.loops.open(text).id for text in ("Why is the backup slow?", "Who owns billing?"))
    brain.loops.close(closed)
    claimed = brain.statements.add("Staging runs on Fly", asserted_by="agent").id
    before = tracked(brain)
    cli("loops", "open", "Where do the logs go?", "--dry-run")
    cli("loops", "close", live, "--dry-run")
    cli("loops", "reopen", closed, "--dry-run")
    cli("statements", "confirm", claimed, "--dry-run")
    cli("note", "Renewed the certificate", "--dry-run")
    assert tracked(brain) == before
    assert not list(brain.path.glob("local/activity/*"))


@pytest.mark.parametrize(
    "words",
    ["recrod", "--bogus", "record", "install", "loops shut", "loops --bogus", "remember", "log --since x"],
)
def test_bad_usage_takes_two_lines(brain, cli, words):
    cause, way_out = cli(*words.split(), status=2).stderr.splitlines()
    assert cause.startswith("Error: ")
    assert way_out.startswith("See `brain")


def test_a_lone_h_asks_for_help_even_where_text_may_look_like_a_flag(brain, cli):
    for name in ("note", "record", "check", "recall"):
        assert cli(name, "-h").stdout.startswith(f"Usage: brain {name}")


@pytest.mark.parametrize(
    "words", ["status --as-of 0001-01-01", "loops open why --days nan", f"ask --limit {10**30}", "why \udcff"]
)
def test_absurd_arguments_are_bad_usage(brain, cli, words):
    assert "Unexpected" not in cli(*words.split(), status=2).stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs a device that is always full")
def test_a_result_that_cannot_be_printed_still_counts_as_done(brain):
    def shell(line):
        return subprocess.run(line, shell=True, capture_output=True, encoding="utf-8")

    for redirection in (">/dev/full", ">&-"):
        done = shell(f"brain record habit:a true {redirection}")
        assert (done.returncode, "again" in done.stderr) == (0, False), done.stderr
    assert brain.pathways.get("habit:a").fires == 2
    assert shell("brain status >/dev/full").returncode == 3


def test_a_python_caller_gets_past_a_damaged_index(project, cli):
    cli.process("init")
    cli.process("record", "habit:a", "true")
    index = project / ".brain/local/index.sqlite"
    with closing(sqlite3.connect(index)) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'items'")
        [(size,)] = db.execute("PRAGMA page_size")
    with index.open("r+b") as file:  # One table alone, so that the file still opens.
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    pathways = Brain.open().pathways
    with pytest.raises(BrainError, match="will be rebuilt"):
        pathways.list()
    assert pathways.get("habit:a").fires == 1


def test_a_recorded_failure_is_briefed_once(brain):
    brain.record("habit:bulk-rename", False, "It renamed the fixtures too")
    brain.board.fail(brain.board.add("Ship it").id, "No access")
    assert "habit:bulk-rename" in " ".join(brain.reflect().root_causes)
    text = brain.context().text
    assert (text.count("habit:bulk-rename"), text.count("No access")) == (1, 1)
    brain.reflect({"adjustments": ["Use habit:bulk-rename on one folder at a time"]})
    assert "one folder at a time" in brain.context().text


def test_a_report_replaces_no_other_kind_of_file(brain, cli):
    before = tracked(brain)
    assert ".html" in cli("report", brain.path / "config.yaml", status=2).stderr
    assert tracked(brain) == before


def test_a_working_directory_that_is_gone_is_named(brain):
    line = "mkdir gone && cd gone && rmdir ../gone && brain status"
    assert "working directory" in subprocess.run(line, shell=True, capture_output=True, text=True).stderr


def test_a_time_without_a_zone_is_refused(brain):
    for call in (
        brain.as_of,
        lambda when: brain.history.log(since=when),
        lambda when: brain.statements.list(as_of=when),
    ):
        with pytest.raises(InputError, match="time zone"):
            call(START.replace(tzinfo=None))


def test_one_string_is_not_taken_for_its_letters(brain, project):
    (project / "note.md").write_text("Staging is rebuilt on Sundays")
    brain.memory.remember("note.md", labels="work")
    assert [hit.labels for hit in brain.memory.recall("staging", labels="work")] == [("work",)]
    (project / "events.jsonl").write_text('{"kind": "note", "text": "Renewed"}')
    assert [each.new for each in brain.import_history("events.jsonl")] == [1]
