"""What programs, git configs, hooks and crontabs that were written against a release rely on."""

import inspect
import runpy
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from importlib.metadata import distribution
from pathlib import Path

import click
import pytest

import brain as package
from brain import Brain
from brain._core.brain import steps_of
from cortex._main import commands

FIXTURES = Path(__file__).parent / "fixtures"
# What each function, command and JSON result of a release has offered. Nothing is ever taken out.
RELEASED = (FIXTURES / "released.txt").read_text(encoding="utf-8").splitlines()
READERS = (
    "status; context; check python; lessons; lessons backtest; loops; loops --finished; guidelines; habits;"
    "statements; board; board --finished; insights; inbox; reflex; log; log --summary; recall deploy; verify;"
    "pulse --peek; ask; doctor; review; record habit:a true; note hello; heartbeat; tick; prune; reflect"
)


def released(kind):
    lines = (line.removeprefix(f"{kind} ").partition(":  ") for line in RELEASED if line.startswith(kind))
    return {(owner, part) for owner, _, parts in lines for part in parts.split()}


def python_surface():
    yield from (("brain", name) for name in package.__all__)
    spaces = {"Brain": Brain} | {f"Brain.{name}": getattr(Brain, name) for name in Brain.__annotations__}
    for owner, space in spaces.items():
        for name in (name for name in dir(space) if not name.startswith("_")):
            yield owner, name
            if inspect.isroutine(method := getattr(space, name)):
                for place, each in enumerate(inspect.signature(method).parameters.values()):
                    where = "keyword" if each.kind == each.KEYWORD_ONLY else place
                    yield f"{owner}.{name}", f"{each.name}@{where}"
                    if each.default is not each.empty:
                        yield f"{owner}.{name}", f"{each.name}?"


def command_surface(command=commands, path="brain"):
    yield path, "--help"
    for each in command.params:
        if isinstance(each, click.Option):
            yield from ((path, flag) for flag in each.opts + each.secondary_opts)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from command_surface(command.get_command(context, name), f"{path} {name}")


def json_surface(cli):
    def fields(value, path):
        if isinstance(value, list):
            for each in value:
                yield from fields(each, path)
        elif isinstance(value, dict):
            for key, each in value.items():
                yield f"{path}.{key}"
                yield from fields(each, f"{path}.{key}")

    for line in map(str.strip, READERS.split(";")):
        yield from ((line, field) for field in fields(cli.json(*line.split(), status=(0, 1)), ""))


@pytest.fixture
def old_brain(project, clock):
    clock.set(datetime(2026, 3, 12, 10, tzinfo=UTC))
    shutil.copytree(FIXTURES / "format-1", project / ".brain")


def test_every_released_name_and_argument_is_still_there():
    assert released("python") - set(python_surface()) == set()


def test_every_released_command_and_flag_is_still_there():
    assert released("command") - set(command_surface()) == set()


def test_every_released_json_field_is_still_there(old_brain, cli):
    assert released("json") - set(json_surface(cli)) == set()


def test_a_mutation_still_says_whether_it_was_asked_for(brain):
    brain.guidelines.add("Be brief")
    assert brain.history.log()[-1].was_asked_for is True


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
def test_every_command_runs_as_a_module(monkeypatch, capsys):
    for name in {path.split()[1] for path, _ in released("command") if path != "brain"}:
        monkeypatch.setattr(sys, "argv", [name, "--help"])
        with pytest.raises(SystemExit, match="0"):
            runpy.run_module(f"cortex.{name}", run_name="__main__")
        assert "Usage:" in capsys.readouterr().out, name


def test_installed_scripts_find_their_entry_points():
    points = {each.name: each for each in distribution("plainbrain").entry_points}
    assert {name: each.value for name, each in points.items()} == {
        "brain": "cortex._main:main",
        "brain-hook": "cortex._hook:main",
    }
    assert all(callable(each.load()) for each in points.values())


def test_the_merge_driver_runs_as_git_configs_name_it(tmp_path):
    theirs = (FIXTURES / "format-1/weights/pathways.json").read_text(encoding="utf-8")
    sides = {"base": '{"pathways": {}}', "ours": '{"pathways": {}}', "theirs": theirs}
    for name, text in sides.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    command = [sys.executable, "-P", "-m", "cortex._merge", *sides, "weights/pathways.json"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert "instinct:" in (tmp_path / "ours").read_text(encoding="utf-8")


def test_the_steps_of_a_tick_keep_their_order(brain):
    order = (
        "orphans, transcripts, commits, task endings, loops, preferences, lessons, insights, proposed tasks, "
        "answered tasks, review, statements, tuning, guidelines, reflect, judge"
    ).split(", ")
    steps = dict.fromkeys(step.name for step in steps_of(brain._brain))
    assert [name for name in steps if name in order] == order
