"""What belongs to the machine reaches every project on it, and nobody else."""

import shutil

import pytest
from conftest import tracked
from test_hook import Session

from brain import Brain
from brain._app import init
from brain._features.repairs.model import selections
from brain._senses import find, projects

CALLS = [
    ("pyton acme/secret.py", "zsh: command not found: pyton"),
    ("pyton3 acme/secret.py", ""),
    ("date -d yesterday +acme-%F", "date: illegal option -- d"),
    ("date -v-1d +acme-%F", ""),
    ("grep -r acme . --include=*.acme", "(eval):1: no matches found: --include=*.acme"),
    ("grep -r acme . --include='*.acme'", ""),
    ("npm run acme:unit", 'npm error Missing script: "acme:unit"'),
    ("npm run acme", ""),
]


def learn(brain, session, calls=CALLS):
    shared = {"kind": "command", "session": session, "os": "linux", "cwd": "/srv/acme"}
    brain.observe(
        shared | {"id": f"{session}{at}", "command": command, "ok": not error, "output": error}
        for at, (command, error) in enumerate(calls)
    )
    assert brain.tick().errors == []


@pytest.fixture
def personal(clock, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    return Brain.init(find.personal_brain())


@pytest.fixture
def other(home, personal):
    (home / "other").mkdir()
    return Brain.open(init.provide(str(home / "other")))


def test_a_machines_lesson_is_briefed_checked_and_cured_in_another_project(
    brain, project, personal, other, home
):
    learn(brain, "demo")
    assert personal.lessons.list() == []
    projects.register(str(project))
    learn(brain, "a")

    text = other.context().text
    for said in (
        "`pyton` is not installed",
        "`pyton3`",
        "`date -d` is not accepted",
        "glob",
        "in 2 sessions",
    ):
        assert said in text
    assert "acme" not in text + str(tracked(personal))
    assert brain.context().text.count("`date -d`") == 1
    assert other.check("date -d now")

    other.tick()
    assert [each.is_allowed for each in selections(str(other.path), str(home / "other"), "zsh")] == [True]

    before = tracked(personal)
    shutil.rmtree(brain.path / "local/told")
    (brain.path / "local/machine-lessons.json").unlink()
    brain.tick()
    assert tracked(personal) == before

    [date] = brain.check("date -d now")
    brain.lessons.dismiss(date.id)
    brain.tick()
    assert not brain.check("date -d now")
    assert not other.check("date -d now")


@pytest.mark.parametrize(("host", "is_told"), [("claude-code", True), ("gemini", False)])
def test_a_host_that_runs_bash_is_not_told_about_zsh(brain, project, monkeypatch, host, is_told):
    monkeypatch.setenv("SHELL", "/bin/zsh")
    brain.observe(
        {"kind": "command", "shell": "zsh", "command": command, "ok": not error, "output": error}
        for command, error in CALLS
    )
    told = Session(project, host).told("SessionStart")
    assert ("pyton" in told, "glob" in told) == (True, is_told)


def test_a_global_lesson_reaches_every_project(personal, other, cli):
    cli("lessons", "add", "--global", "Use pnpm, not npm.", "--trigger", "npm install")
    assert "Use pnpm" in other.context().text
    assert other.check("npm install left-pad")


def test_a_teammate_is_not_told_about_my_machine(brain, personal, home, monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    brain.observe(
        {"kind": "command", "os": "macos", "command": command, "ok": not error, "output": error}
        for command, error in CALLS
    )
    brain.tick()
    assert len(brain.context().lessons) == 4

    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setenv("SHELL", "/bin/bash")
    shutil.copytree(brain.path, home / "theirs/.brain", ignore=shutil.ignore_patterns("local"))
    theirs = Brain.open(init.provide(str(home / "theirs")))
    theirs.tick()
    assert [id.split("-")[-2] for id in theirs.context().lessons] == ["script"]
    assert personal.lessons.list() == []
