"""Each host's transcripts, as events."""

import json
from pathlib import Path

import pytest

from brain._senses.hosts import project_transcripts, transcript_reader
from brain._senses.hosts.fields import parsed
from brain._senses.shell.safety import is_refusal

CAPTURED = Path(__file__).parents[1] / "captured"
TRANSCRIPTS = {
    "claude-code/transcript.jsonl": 4,
    "codex/rollout.jsonl": 2,
    "gemini/transcript.jsonl": 2,
    "copilot/events.jsonl": 2,
    "openclaw/transcript_events.jsonl": 2,
    "openclaw/session-branch.json": 2,
}


def records_in(name):
    content = (CAPTURED / name).read_text()
    return [parsed(content)] if name.endswith(".json") else [parsed(line) for line in content.splitlines()]


def events_of(records):
    reader = transcript_reader(records[:3])
    return [event for record in records for event in reader.read(record)]


def outcomes(records):
    return [
        (e.get("command") or e["text"], e.get("ok")) for e in events_of(records) if e["kind"] != "message"
    ]


@pytest.mark.parametrize(("name", "commands"), TRANSCRIPTS.items())
def test_every_host_tells_the_same_story(name, commands):
    events = events_of(records_in(name))

    ran = [event for event in events if event["kind"] == "command"]
    [failure] = [event for event in ran if not event["ok"]]
    assert len(ran) == commands
    assert (failure["source"], failure["exit_code"]) == (name.split("/")[0], 2)
    assert failure["output"].strip().endswith("ls: cannot access 'missing_dir': No such file or directory")
    said = [(event["speaker"], event["text"]) for event in events if event["kind"] == "message"]
    assert ("user", "Check the notes and list missing_dir.") in said
    assert said[-1] == ("agent", "missing_dir does not exist.")
    assert all(0 < event["elapsed_ms"] < 5000 for event in ran)
    # Each scripted response is 10 tokens in and 5 out, however often the host repeats it. OpenClaw has none.
    assert {event.get("new_tokens") for event in ran} == {None if "openclaw" in name else 15}


@pytest.mark.parametrize("name", TRANSCRIPTS)
@pytest.mark.parametrize("odd", [None, 7, "text", [None, 1], {"a": []}])
def test_a_field_of_another_type_stops_nothing(name, odd):
    def variations(value):
        yield odd
        if isinstance(value, dict):
            yield from (value | {key: new} for key in value for new in variations(value[key]))
        elif isinstance(value, list) and value:
            yield from ([new, *value[1:]] for new in variations(value[0]))

    records = records_in(name.replace("session-branch.json", "transcript_events.jsonl"))
    reader = transcript_reader(records)
    for record in records:
        for varied in filter(lambda value: isinstance(value, dict), variations(record)):
            assert all(event.get("command") or event["text"] for event in reader.read(varied))


def test_our_own_events_are_no_transcript():
    assert transcript_reader([{"kind": "command", "command": "ls", "id": "a", "session": "s"}]) is None


def test_what_no_person_typed_is_not_a_prompt():
    events = events_of(records_in("claude-code/transcript.compacted.jsonl"))
    assert [event["text"] for event in events if event["speaker"] == "user"] == ["hi"]
    assert len(events_of(records_in("claude-code/transcript.api-error.jsonl"))) == 1


def test_a_subagents_call_names_it_and_its_brief_is_no_prompt():
    [event] = events_of(records_in("claude-code/transcript.subagent.jsonl"))
    assert (event["command"], event["agent"]) == ("ls nope", "af9338154a51a6fc9")


def claude_call(command, error):
    use = {"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": command, "is_error": True, "content": error}
    return [
        {"type": "assistant", "sessionId": "s", "message": {"content": [use]}},
        {"type": "user", "sessionId": "s", "message": {"content": [result]}},
    ]


def test_a_call_that_was_called_off_is_no_failure_but_a_refused_one_is():
    records = [
        *claude_call("make", "<tool_use_error>Sibling tool call errored</tool_use_error>"),
        *claude_call("make clean", "The user doesn't want to proceed with this tool use."),
        *claude_call("make all", "PreToolUse:Bash hook error: plainbrain lesson 1a2b: It fails."),
        *claude_call("sleep 99", "<tool_use_error>Blocked: sleep 99</tool_use_error>"),
    ]
    assert outcomes(records) == [("make clean", None), ("sleep 99", False)]


def corrections(records):
    said = (event for event in events_of(records) if event.get("speaker") == "user")
    return [(event["text"], bool(event.get("rejected")), bool(event.get("interrupts"))) for event in said]


def test_claude_code_shows_every_place_where_a_person_corrects():
    def typed(words):
        return {"type": "user", "sessionId": "s", "message": {"content": words}}

    def queued(words, **fields):
        return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": words, **fields}}

    rejected = (
        "The user doesn't want to proceed with this tool use. To tell you how, the user said:\nUse pnpm"
    )
    records = [
        *claude_call("npm i", rejected),
        *claude_call("cat notes", f"Exit code 1\n{rejected}"),
        queued("Lint too", commandMode="prompt", origin={"kind": "human"}),
        queued("A job ended", commandMode="task-notification"),
        queued("Push it", origin={"kind": "peer"}),
        *map(typed, ["[Request interrupted by user]", "Ask first", "Go on"]),
    ]
    assert corrections(records) == [
        ("Use pnpm", True, False),
        ("Lint too", False, True),
        ("Ask first", False, True),
        ("Go on", False, False),
    ]
    assert is_refusal(events_of(records)[0]["output"])


DENIED = {"functionResponse": {"response": {"error": "[Operation Cancelled] Reason: User denied execution."}}}
CANCELLED = {"name": "run_shell_command", "args": {"command": "make"}, "status": "cancelled"}


@pytest.mark.parametrize(
    ("records", "calls"),
    [
        (
            [
                {"type": "event_msg", "payload": {"type": "turn_aborted", "reason": "interrupted"}},
                {"type": "event_msg", "payload": {"type": "user_message", "message": "Ask first"}},
            ],
            [],
        ),
        (
            [
                {"type": "gemini", "toolCalls": [CANCELLED, CANCELLED | {"result": [DENIED]}]},
                {"type": "user", "content": "Ask first"},
            ],
            [("make", None)],
        ),
        (
            [
                {
                    "type": "message",
                    "parentId": "",
                    "message": {"role": "assistant", "stopReason": "aborted"},
                },
                {"type": "message", "parentId": "", "message": {"role": "user", "content": "Ask first"}},
            ],
            [],
        ),
    ],
    ids=["codex", "gemini", "openclaw"],
)
def test_the_message_after_an_interruption_is_marked(records, calls):
    assert (corrections(records), outcomes(records)) == ([("Ask first", False, True)], calls)


def codex_call(key, name, arguments, output):
    return [
        {"type": "function_call", "call_id": key, "name": name, "arguments": json.dumps(arguments)},
        {"type": "function_call_output", "call_id": key, "output": output},
    ]


def test_the_oldest_codex_rollouts_have_bare_items():
    result = json.dumps({"output": "mak: not found", "metadata": {"exit_code": 127}})
    records = [
        {"id": "s", "timestamp": "2025-08-01T10:00:00Z", "instructions": None},
        {"type": "message", "role": "user", "content": [{"text": "<environment_context><cwd>/p</cwd>"}]},
        {"type": "message", "role": "user", "content": [{"text": "Build it"}]},
        *codex_call("c", "shell", {"command": ["bash", "-lc", "mak"]}, result),
    ]
    prompt, call = events_of(records)
    assert prompt["text"] == "Build it"
    assert (call["command"], call["exit_code"], call["cwd"], call["session"]) == ("mak", 127, "/p", "s")


def test_a_long_codex_command_ends_when_it_is_asked_after():
    items = [
        *codex_call("a", "exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\n"),
        *codex_call("b", "write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\nno rule"),
    ]
    assert outcomes([{"type": "response_item", "payload": item} for item in items]) == [("make", False)]


def test_an_older_gemini_chat_is_one_document():
    result = "Command: mak\nOutput: mak: not found\nError: (none)\nExit Code: 127\nSignal: (none)"
    call = {"name": "run_shell_command", "args": {"command": "mak"}, "status": "success"}
    call["result"] = [{"functionResponse": {"response": {"output": result}}}]
    chat = {"sessionId": "s", "projectHash": "0", "messages": [{"type": "gemini", "toolCalls": [call]}]}
    [event] = events_of([chat])
    assert (event["ok"], event["output"]) == (False, "mak: not found")


def test_a_projects_transcripts_leave_out_its_namesake(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(variable, raising=False)
    files = {
        ".claude/projects/-p-my-app/a.jsonl": {"type": "user", "sessionId": "a", "cwd": "/p/my_app"},
        ".claude/projects/-p-my-app/a/subagents/x.jsonl": {
            "type": "user",
            "sessionId": "a",
            "cwd": "/p/my_app",
        },
        ".codex/sessions/2026/01/02/b.jsonl": {"type": "session_meta", "payload": {"cwd": "/p/my_app/web"}},
        ".gemini/tmp/my-app/chats/c.jsonl": {"sessionId": "c", "projectHash": "0"},
        ".claude/projects/-p-my-app-2/d.jsonl": {"type": "user", "sessionId": "d", "cwd": "/p/my_app-2"},
        ".codex/sessions/2026/01/02/e.jsonl": {"type": "session_meta", "payload": {"cwd": "/p"}},
    }
    for name, record in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(json.dumps(record))
    (tmp_path / ".gemini/tmp/my-app/.project_root").write_text("/p/my_app")

    assert [Path(path).stem for path in project_transcripts("/p/my_app")] == ["a", "x", "b", "c"]
