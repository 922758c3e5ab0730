"""Where hosts and systems differ: foreign payloads, interruptions, limits, timeouts and paths."""

import json
import os
import subprocess
import sys

import pytest
from test_hook import Session, activity
from test_transcripts import outcomes

from brain._app.hook.moments import respond
from brain._senses import hosts, process, system
from brain._senses.hook import sessions
from brain._senses.secrets.mask import mask

COPILOT = {"timestamp": "2026-03-02T09:00:00Z"}
FAILED = {"result_type": "success", "text_result_for_llm": "<shellId: 0 completed with exit code 2>"}


@pytest.mark.parametrize(
    ("event", "fields", "env"),
    [
        ("PostToolUse", {"tool_result": FAILED}, {}),
        ("SessionStart", COPILOT, {}),
        ("UserPromptSubmit", {"prompt": "Go on"}, {"COPILOT_CLI": "1"}),
        ("postToolUse", {"conversation_id": "c", "tool_output": '{"exitCode":1}'}, {}),
        ("PostToolUse", {"cursor_version": "3.20", "transcript_path": "/t.jsonl"}, {}),
    ],
)
def test_another_programs_payload_is_left_alone(brain, project, event, fields, env):
    session = Session(project)
    assert session.fire(event, env=env, **session.call("make"), **fields) == {}
    assert activity(brain, "command") + activity(brain, "message") == []
    assert sessions.firings(str(brain.path), "claude-code") == {}


def test_claude_code_is_heard_when_another_agent_started_it_or_it_gains_a_field(brain, project):
    session = Session(project)
    session.fire("PostToolUse", env={"COPILOT_CLI": "1"}, transcript_path="/t.jsonl", **session.call("ls"))
    session.fire("PostToolUse", env={"CLAUDE_CODE_SESSION_ID": "s1"}, **COPILOT, **session.call("pwd"))
    assert len(activity(brain, "command")) == 2


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("Wall time: 2.1 seconds\naborted by user", []),
        ("aborted by user after 2.1s", []),
        ('exec_command failed: Rejected("rejected by user")', [("make", None)]),
        ("Exit code: -1\nOutput:\ncommand aborted by user", []),
        ("writing outside of the project; rejected by user approval settings", [("make", False)]),
        ("Process exited with code 1\nOutput:\naborted by user", [("make", False)]),
    ],
)
def test_a_codex_call_that_the_person_called_off_is_no_failure(output, expected):
    items = [
        {"type": "function_call", "name": "exec_command", "call_id": "c", "arguments": '{"cmd": "make"}'},
        {"type": "function_call_output", "call_id": "c", "output": output},
    ]
    assert outcomes([{"type": "response_item", "payload": item} for item in items]) == expected


@pytest.mark.parametrize("notice", ["", "\n[System] Tool input parameters were modified by a hook."])
@pytest.mark.parametrize(("signal", "ok"), [("9", False), ("SIGSEGV", False), ("(none)", True)])
def test_a_gemini_command_killed_by_a_signal_failed(signal, ok, notice):
    result = f"<untrusted_context>\nOutput: x\nSignal: {signal}\nProcess Group PGID: 7\n</untrusted_context>"
    call = Session("/p", "gemini").call("make", tool_response={"llmContent": result + notice})
    assert [event["ok"] for event in hosts.hook_type("gemini")(call).calls()] == [ok]


@pytest.mark.parametrize(
    ("host", "words", "encoding", "unit"),
    [("codex", "длинное правило ", "utf-8", 1), ("claude-code", "🧠🧠🧠🧠🧠🧠 rule ", "utf-16-le", 2)],
)
def test_the_briefing_fits_as_the_host_counts(brain, project, host, words, encoding, unit):
    for number in range(15):
        brain.guidelines.add(f"{number} {words * 50}")
    hook = hosts.hook_type(host)({"hook_event_name": "SessionStart", "session_id": "s"})

    told = respond(str(brain.path), hook)["hookSpecificOutput"]["additionalContext"]

    assert 6_000 < len(told.encode(encoding)) / unit < 10_000
    assert told.splitlines()[-1].startswith("Left out")
    cut = hook.say(words * 2_000)["hookSpecificOutput"]["additionalContext"]
    assert 9_000 < len(cut.encode(encoding)) / unit < 10_000


@pytest.mark.parametrize(("host", "unit"), [("claude-code", 1), ("codex", 1), ("gemini", 1_000)])
def test_a_hook_allows_itself_less_than_the_timeout_that_is_installed(brain, project, host, unit):
    settings = project / brain.hosts.install(host).changes[0].target
    for event, [group] in json.loads(settings.read_text())["hooks"].items():
        hook = hosts.hook_type(host)({"hook_event_name": event})
        assert 0 < hook.seconds_left() < group["hooks"][0]["timeout"] / unit


def test_a_hook_that_is_stuck_ends_itself(brain, project, tmp_path, monkeypatch):
    stuck = tmp_path / "git"
    stuck.write_text("#!/bin/sh\nexec sleep 30\n")
    stuck.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    assert Session(project, "codex").fire("SessionEnd") == {}

    waits = [line.partition("gave up after ")[2] for line in sessions.errors(str(brain.path))]
    assert sum(float(wait.split()[0]) for wait in waits if wait) < 3


def test_claude_codes_transcripts_are_found_under_an_emoji(home):
    transcript = home / ".claude/projects/-my----app/s.jsonl"  # One dash for each half of the emoji.
    transcript.parent.mkdir(parents=True)
    transcript.write_text(json.dumps({"type": "user", "sessionId": "s", "cwd": "/my/🧠/app"}))
    assert hosts.project_transcripts("/my/🧠/app") == [str(transcript)]


def test_macos_ignores_case_and_the_composition_of_accents(monkeypatch):
    assert not system.is_within("/Users/a/cafe\u0301/src", "/users/a/café") or sys.platform == "darwin"
    monkeypatch.setattr(sys, "platform", "darwin")
    assert system.is_within("/Users/a/cafe\u0301/src", "/users/a/café")
    assert not system.is_within("/users/a/cafés", "/users/a/café")


def test_a_windows_home_folder_is_masked_as_git_bash_spells_it_too(monkeypatch):
    monkeypatch.setenv("HOME", r"C:\Users\ann")
    assert mask(r"C:\Users\ann\a C:/Users/ann/b /c/Users/ann/c") == r"~\a ~/b ~/c"


def test_on_windows_a_backslash_in_a_command_is_part_of_a_path(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert process.split(r'C:\bin\judge.exe "D:\my files\" #1') == [
        r"C:\bin\judge.exe",
        "D:\\my files\\",
        "#1",
    ]


@pytest.mark.parametrize("host", hosts.NAMES)
def test_a_hook_loads_no_installer_and_no_other_adapter(brain, host):
    moments = hosts.hook_type(host).moments
    payload = json.dumps({"hook_event_name": next(iter(moments)), "session_id": "s"})
    # The hook leaves by os._exit, so the list is printed from there.
    spy = "import os, sys; from cortex._hook import main; os._exit = lambda _: print(*sys.modules); main()"
    (brain.path / "config.yaml").write_text("hosts: {transcripts: false}")
    done = subprocess.run([sys.executable, "-c", spy, host], input=payload, capture_output=True, text=True)
    loaded = [name for name in done.stdout.splitlines()[-1].split() if name.startswith("brain.")]

    assert not [name for name in loaded if "install" in name]
    assert [each for each in hosts.NAMES if hosts.adapter(each).__name__ in loaded] == [host]
