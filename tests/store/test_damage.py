"""Crashes, full disks and damaged files: nothing acknowledged is lost, and no traceback reaches a user."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from itertools import count

import pytest
from conftest import BIN, START, git
from scripted_judges import say

from brain import Brain
from cortex._main import commands

pytestmark = pytest.mark.filterwarnings("ignore::brain.BrainWarning")  # Repairs are reported.

MISTAKE = {"kind": "command", "command": "pyton x", "exit_code": 127, "output": "pyton: command not found"}
WRITERS = [
    ["record", "habit:a", "false", "It broke"],
    ["review"],
    ["tick"],
    ["reflect"],
    ["undo"],
    ["import", "events.jsonl"],
    ["lessons", "add", "Do not push on Fridays"],
    ["loops", "open", "Why is the export slow?"],
    ["adjust", "habit:a", "0.7"],
    ["rebuild"],
    ["note", "The certificate was renewed"],
    ["remember", "Staging moved to the new cluster."],
    ["forget", "secret"],
    ["statements", "add", "Deploys happen on Tuesdays.", "--aspect", "knowledge"],
    ["board", "add", "Write the changelog"],
    ["board", "done", "chore"],
    ["guidelines", "add", "Ask before pushing"],
    ["habits", "set", "technical.editor", "vim"],
    ["exec", "reflex:job", "--", "true"],
]


@pytest.fixture
def lived_in(project, clock):
    (project / ".brain/mutations").mkdir(parents=True)  # Without git, which has a test of its own below.
    (project / "events.jsonl").write_text(json.dumps(MISTAKE | {"id": "imported"}))
    brain = Brain.open()
    for _ in range(3):
        brain.record("habit:a", ok=True)
    brain.observe([MISTAKE])
    brain.memory.ingest([{"id": "secret", "text": "The launch is in May."}])
    (project / ".brain/operations").mkdir()
    (project / ".brain/operations/board.json").write_text('{"tasks": {"chore": {"title": "Sweep up"}}}')
    brain.record("skill:last", ok=True)
    clock.advance(hours=1)
    return brain


def interrupted(root, arguments, write, accident):
    """Run a command in a child that meets `accident` at its nth write, and at each one after that."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    signal.alarm(60)  # A forked child that met a held lock would otherwise hang the suite.
    writes = count(1)

    def watch(event, details):
        opens = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if (
            (opens or event in ("os.rename", "os.utime"))
            and str(root) in str(details[0])
            and next(writes) >= write
        ):
            accident()

    try:
        sys.addaudithook(watch)
        sys.stdout = sys.stderr = (root.parent / "said").open("w", buffering=1)
        commands(["--brain", str(root), *arguments])
    except SystemExit as exit:
        os._exit(exit.code if next(writes) > write else 100)
    finally:
        os._exit(99)


def killed():
    os.kill(os.getpid(), signal.SIGKILL)


def disk_full():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("accident", [killed, disk_full])
@pytest.mark.parametrize("arguments", WRITERS, ids=lambda arguments: " ".join(arguments[:2]))
@pytest.mark.slow
def test_an_accident_at_every_write(lived_in, tmp_path, arguments, accident):
    for write in count(1):
        root = shutil.copytree(lived_in.path, tmp_path / str(write) / ".brain")
        status = interrupted(root, arguments, write, accident)
        if status == 100:  # It finished before that write.
            break
        said = (root.parent / "said").read_text()
        assert status in (-signal.SIGKILL, 0, 3), said
        assert "Unexpected" not in said
        survivor = Brain.open(root)
        assert survivor.history.verify().ok
        pathway = survivor.pathways.get("habit:a")
        assert pathway.successes == 3
        if arguments[0] == "record" and status >= 0:
            assert pathway.failures == (status == 0)
        assert survivor.tick().errors == []
        learned = [lesson.failures for lesson in survivor.lessons.list() if "pyton" in lesson.text]
        if survivor.board.get("chore").state == "done":
            assert len(survivor.memory.recall("sweep")) == 1
        assert learned == [1] or (arguments[0] == "import" and learned == [2])
    assert write > 1


WORDED = json.dumps({"instruction": "Install packages with pnpm.", "covers": [1, 2], "contradictions": []})


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize(
    ("kind", "words", "rest"),
    [
        ("draft", ["answer"], [WORDED]),
        ("guideline", ["inbox", "edit"], ["Use pnpm", "--yes"]),
        ("task", ["inbox", "approve"], ["--yes"]),
        ("task", ["inbox", "reject"], ["--yes"]),
    ],
)
@pytest.mark.slow
def test_a_killed_decision_is_whole_or_still_waits(project, cli, clock, tmp_path, kind, words, rest):
    def waiting(brain):
        return [each.id for each in (*brain.inbox.list(), *brain.questions.list()) if each.kind == kind]

    (project / ".brain/mutations").mkdir(parents=True)
    brain = Brain.open()
    say(brain, clock, "always use pnpm", "we use pnpm here, not npm")
    task = brain.board.add("Sweep up", propose=True).id
    arguments, outcomes = [*words, *waiting(brain), *rest], set()
    for write in count(1):
        root = shutil.copytree(brain.path, tmp_path / str(write) / ".brain")
        status, survivor = interrupted(root, arguments, write, killed), Brain.open(root)
        if waiting(survivor):
            assert status == -signal.SIGKILL
            cli("--brain", root, *arguments)
        assert survivor.tick().errors == []
        assert survivor.history.verify().ok
        ended = (survivor.board.get(task).state, survivor.board.is_accepted(task))
        briefed = (root / "BRAIN.md").read_text()
        outcomes.add(
            (*ended, survivor.guidelines.list()[0].text, briefed, len(survivor.memory.recall("sweep")))
        )
        if status == 100:
            break
    assert write > 2
    assert len(outcomes) == 1  # That of the last round, which nothing interrupted.


# Each step costs dozens of git calls, so the default suite takes a sample. EVERY_STEP=1 takes them all.
STRIDE = 1 if os.environ.get("EVERY_STEP") else 4
GIT_WRITES = {"init", "symbolic-ref", "update-index", "commit", "fetch", "merge", "push", "update-ref"}


def killed_at_step(root, arguments, step):
    """Kill a command at its nth write or changing git call. That git dies too, and leaves its lock."""
    if pid := os.fork():
        return os.waitpid(pid, 0)[1] != 0
    signal.alarm(60)
    steps = count(1)

    def watch(event, details):
        if event == "subprocess.Popen" and GIT_WRITES & set(details[1]) and next(steps) == step:
            (root / ".git" / ("config.lock" if "init" in details[1] else "index.lock")).touch()
            killed()
        if event == "os.rename" and str(root) in str(details[0]) and next(steps) == step:
            killed()

    try:
        sys.addaudithook(watch)
        commands(["--brain", str(root), *arguments])
    except SystemExit as exit:
        os._exit(exit.code)
    finally:
        os._exit(99)


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_kill_during_init(tmp_path, clock):
    expected = git(Brain.init(tmp_path / "whole").path, "ls-tree", "-r", "HEAD")
    for step in count(1, STRIDE):
        root = tmp_path / str(step) / ".brain"
        if not killed_at_step(root, ["init"], step):
            break
        is_sound = all(finding.ok for finding in Brain.open(root).hosts.doctor())
        Brain.open(root).tick() if is_sound else Brain.init(root)
        lacking = set(expected.splitlines()) - set(git(root, "ls-tree", "-r", "HEAD").splitlines())
        assert all(line.endswith(".json") for line in lacking), step  # State files appear when needed.
    assert step > 10


@pytest.fixture
def diverged(tmp_path, clock):
    """A folder with a brain and its remote, each of which has something that the other lacks."""
    here = Brain.init(tmp_path / "start/.brain")
    git(tmp_path / "start", "init", "--quiet", "--bare", "--template=", "--initial-branch=main", "remote.git")
    git(here.path, "remote", "add", "origin", "../remote.git")
    here.history.sync()
    git(tmp_path, "clone", "--quiet", "start/remote.git", "there")
    there = Brain.open(tmp_path / "there")
    for each in (here, there):
        each.record("habit:a", ok=True)
    there.guidelines.add("Ask before pushing")
    there.history.sync()
    return tmp_path / "start"


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.slow
def test_a_kill_during_sync(diverged, tmp_path):
    for step in count(1, STRIDE):
        root = shutil.copytree(diverged, tmp_path / str(step)) / ".brain"
        if not killed_at_step(root, ["sync"], step):
            break
        survivor = Brain.open(root)
        survivor.record("habit:a", ok=True)
        assert survivor.tick().errors == [], step
        assert git(root, "status", "--porcelain") == "", step
        assert "Ask before pushing" in [each.text for each in survivor.history.sync().instructions], step
        assert survivor.pathways.get("habit:a").fires == 3
        assert git(root, "rev-parse", "HEAD") == git(root.parent / "remote.git", "rev-parse", "main")
    assert step > 10


def test_a_git_killed_halfway_through_its_checkout(diverged, cli, tmp_path):
    root = diverged / ".brain"
    damage = "touch .git/index.lock; rm weights/pathways.json; : > habits/guidelines.json; kill -9 $PPID $$"
    script = f'#!/bin/sh\ncase " $* " in *" merge "*) {damage};; esac\nexec {shutil.which("git")} "$@"\n'
    (tmp_path / "git").write_text(script)
    (tmp_path / "git").chmod(0o755)
    cli.process(
        "--brain", root, "sync", env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}, status=-9
    )
    survivor = Brain.open(root)
    assert len(survivor.history.sync().instructions) == 1
    assert survivor.pathways.get("habit:a").fires == 2
    assert survivor.history.verify().ok


def test_the_lock_of_a_killed_git_is_cleared_in_time(brain):
    (lock := brain.path / ".git/index.lock").touch()
    brain.record("habit:a", ok=True)
    assert brain.tick().errors == []
    assert git(brain.path, "status", "--porcelain")
    os.utime(lock, (0, 0))
    brain.tick()
    assert git(brain.path, "status", "--porcelain") == ""


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "halved": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "binary": lambda path: path.write_bytes(bytes(range(256)) * 4),
    "another shape": lambda path: path.write_text("[1, null]\n"),
}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    environment = {"HOME": str(folder), "PATH": str(BIN), "BRAIN_NOW": START.isoformat()}
    subprocess.run(
        [BIN / "brain", "demo", "--keep", folder], env=environment, capture_output=True, check=True
    )
    return folder / ".brain"


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.slow
def test_any_file_can_be_damaged(cli, whole, tmp_path, damage):
    files = [path for path in sorted(whole.rglob("*")) if path.is_file() and path.name != "README.md"]
    # One of each kind: the daily files are all alike.
    for number, path in enumerate(
        {(path.parent, path.name[:2] == "20" or path.name): path for path in files}.values()
    ):
        root = shutil.copytree(whole, tmp_path / str(number))
        DAMAGE[damage](root / path.relative_to(whole))
        for arguments in (["status"], ["tick"], ["record", "habit:read-before-editing", "true"]):
            result = cli("--brain", root, *arguments, status=(0, 3))
            assert "Unexpected" not in result.stderr, path
            assert "Error(" not in result.stderr, path
            assert result.exit_code == 0 or path.name in result.stderr or "index" in result.stderr, path
        if result.exit_code == 0 and path.parent.name != "mutations":
            assert "11 of 11 worked" in result.stdout, path


def test_hooks_ticks_and_records_together(brain, project):
    payload = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "cwd": str(project)}
    payload |= {"tool_input": {"command": "pyton x"}, "error": "Exit code 127\npyton: command not found"}
    started = []
    for number in range(4):
        (call := project / f"{number}.json").write_text(
            json.dumps(payload | {"tool_use_id": f"call{number}", "session_id": f"s{number}"})
        )
        with call.open() as stdin:
            started.append(subprocess.Popen([BIN / "brain-hook", "claude-code"], stdin=stdin))
        started += [
            subprocess.Popen([BIN / "brain", *words]) for words in (["tick"], ["record", "habit:a", "1"])
        ]
    assert {process.wait() for process in started} == {0}
    brain.tick()
    assert (brain.pathways.get("habit:a").fires, brain.lessons.list()[0].failures) == (4, 4)
    assert brain.history.verify().ok


def test_the_clock_moved_back(brain, clock):
    brain.record("habit:a", ok=True, note="earlier")
    brain.pathways.adjust("habit:a", 0.9)
    clock.advance(days=-400)
    brain.record("habit:a", ok=True, note="later")
    brain.pathways.adjust("habit:a", 0.5)
    assert brain.tick().errors == []
    brain.history.rebuild()
    assert (brain.pathways.get("habit:a").weight, brain.pathways.get("habit:a").notes) == (0.5, "later")


def test_spaces_and_accents_in_the_c_locale(cli, tmp_path, monkeypatch):
    (folder := tmp_path / "mon café [été]").mkdir()
    git(folder, "init", "--quiet")
    monkeypatch.setenv("LC_ALL", "C")
    for arguments in (["init"], ["record", "habit:résumé", "no", "Ça a échoué ✗"], ["tick"]):
        cli.process(*arguments, cwd=folder)
    assert "Ça a échoué ✗" in cli.process("status", cwd=folder).stdout
    assert git(folder, "status", "--porcelain") == ""
