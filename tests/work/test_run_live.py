"""`brain run` with the real Claude Code: scripts/test-hosts FOLDER tests/test_run_live.py"""

import json
import shlex
import subprocess

import pytest
from conftest import BIN
from real_hosts import ClaudeCode
from scripted_model import ScriptedModel

pytestmark = pytest.mark.live

NO_CREDIT = {"type": "invalid_request_error", "message": "Your credit balance is too low"}


@pytest.fixture
def claude(home, project):
    with ScriptedModel() as model:
        yield ClaudeCode(home, project, model)


@pytest.fixture
def call(claude):
    def call(*arguments):
        command = [BIN / "brain", "--json", *arguments]
        done = subprocess.run(command, cwd=claude.project, env=claude.env, capture_output=True, text=True)
        assert done.returncode in (0, 1), done.stdout + done.stderr
        return json.loads(done.stdout)

    call("init")
    call("install", "claude-code", "--yes")
    return call


def agent(claude, *more):
    return shlex.join([str(claude.executable), "-p", *more, "--allowedTools", "Bash"])


def test_it_works_through_the_board_and_hears_of_the_last_round(claude, call, project):
    (project / ".brain/config.yaml").write_text("run:\n  batch: 2\n")
    ids = [call("board", "add", f"Write file number {number}")["id"] for number in range(3)]
    write = claude.shell('touch "$BRAIN_TASK"')
    claude.model.play({"text": "I forgot."}, write, {"text": "Wrote one."}, write, {"text": "Wrote two."})
    run = call("run", "--agent", agent(claude), "--check", "sh -c 'ls $BRAIN_TASK'")
    assert [(each["round"], each["outcome"]) for each in run["attempts"]] == [
        (1, "failed"),
        (1, "done"),
        (2, "done"),
    ]
    assert call("board", "show", ids[2])["result"] == "Wrote two."
    first, last = claude.model.requests[0], claude.model.requests[-1]
    assert first.count("# Briefing") == 1
    assert "Root cause" not in first
    assert "Root cause: task" in last
    assert "No such file" in last


@pytest.mark.parametrize("flags", [(), ("--output-format", "json")])
def test_no_credit_goes_to_the_fallback(claude, call, flags):
    id = call("board", "add", "Say hello")["id"]
    claude.model.play({"status": 400, "body": {"type": "error", "error": NO_CREDIT}}, {"text": "Hello."})
    run = call("run", "--agent", agent(claude, *flags), "--fallback", agent(claude, "{prompt}"))
    assert [each["outcome"] for each in run["attempts"]] == ["no credit", "done"]
    assert call("board", "show", id)["failures"] == 0


def test_a_time_out_ends_the_command_that_it_was_running(claude, call, project):
    (project / ".brain/config.yaml").write_text("run:\n  task_minutes: 0.75\n")
    call("board", "add", "Wait")
    claude.model.play(claude.shell("sh -c 'echo $$ > child; exec sleep 100'"))
    assert "ran out of" in call("run", "--agent", agent(claude))["attempts"][0]["detail"]
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", (project / "child").read_text().strip()], capture_output=True
    )
    assert state.stdout[:1] in (b"", b"Z")
