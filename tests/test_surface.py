"""What all the commands and methods have in common."""

import inspect

import pytest
from conftest import tracked

from brain import Brain

FINISHING = ["board", "guidelines", "insights", "lessons", "loops", "statements"]


@pytest.mark.parametrize("group", ["", "habits", "inbox", "reflex", *FINISHING])
def test_each_command_is_described_on_one_line_of_80_columns(cli, group):
    text = cli.process(*group.split(), "--help").stdout if not group else cli(group, "--help").stdout
    listed = text.partition("Commands:\n" if group else "Start:\n")[2].partition("Example:")[0].splitlines()
    assert listed
    assert not [line for line in listed if len(line) > 80 or line.endswith("...") or line.startswith("   ")]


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
