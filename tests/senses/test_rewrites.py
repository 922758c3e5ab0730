"""Rewriting a call: each host's answer, and what is stored when any hook has done it."""

import json

import pytest

from brain._senses import hosts

OLD, NEW = "ls old", "ls new"


def read(host, *records):
    reader = hosts.adapter(host).Transcript()
    events = [event for record in records for event in reader.read(record)]
    return [(each["command"], each.get("ok"), each.get("rewritten"), each.get("asked")) for each in events]


def test_each_host_gets_the_whole_input_and_only_codex_the_word_allow():
    answers = {}
    for host, tool in {"claude-code": "Bash", "codex": "Bash", "gemini": "run_shell_command"}.items():
        hook = hosts.hook_type(host)({"tool_name": tool, "tool_input": {"command": OLD, "timeout": 5}})
        answers[host] = answer = hook.rewrite(NEW, "Changed.")["hookSpecificOutput"]
        assert answer.get("updatedInput", answer.get("tool_input")) == {"command": NEW, "timeout": 5}
    assert [host for host, answer in answers.items() if "permissionDecision" in answer] == ["codex"]


@pytest.mark.parametrize(
    ("rewrites", "stored"),
    [
        ([NEW], (NEW, True, True, OLD)),
        ([OLD], (OLD, True, None, None)),  # Another argument was changed.
        ([], (OLD, None, True, None)),
        ([NEW, "ls other"], (OLD, None, True, None)),
    ],
)
def test_claude_code_never_credits_the_old_command_with_the_result(rewrites, stored):
    use = {"type": "tool_use", "id": "c1", "name": "Bash", "input": {"command": OLD}}
    answers = [json.dumps({"hookSpecificOutput": {"updatedInput": {"command": each}}}) for each in rewrites]
    attachments = [{"type": "hook_success", "toolUseID": "c1", "stdout": each} for each in answers]
    result = {"content": [{"type": "tool_result", "tool_use_id": "c1", "content": "new"}]}

    assert read(
        "claude-code",
        {"type": "assistant", "message": {"content": [use]}},
        *({"type": "attachment", "attachment": each} for each in attachments),
        {"type": "user", "message": result, "executedInput": {"sources": ["settings-hook"]}},
    ) == [stored]


def test_codex_stores_the_command_that_was_executed():
    arguments = json.dumps({"cmd": OLD})
    call = {"type": "function_call", "name": "exec_command", "call_id": "c1", "arguments": arguments}
    ran = {"type": "CommandExecution", "id": "c1", "command": ["/bin/zsh", "-lc", NEW], "exit_code": 0}

    assert read("codex", {"payload": call}, {"payload": {"type": "item_completed", "item": ran}}) == [
        (NEW, True, True, OLD)
    ]


def test_gemini_marks_a_call_by_the_hosts_notice_and_not_by_its_output():
    notice = "[System] Tool input parameters were modified by a hook before execution."

    def chat(output):
        result = [{"functionResponse": {"response": {"output": output}}}]
        call = {"name": "run_shell_command", "args": {"command": NEW}, "status": "success", "result": result}
        return read("gemini", {"type": "gemini", "toolCalls": [call]})

    assert chat(f"<untrusted_context>Output: a</untrusted_context>\n\n{notice}") == [(NEW, True, True, None)]
    assert chat(f"<untrusted_context>Output: {notice}</untrusted_context>") == [(NEW, True, None, None)]


def test_a_refusal_by_zsh_is_a_failure_though_claude_code_calls_it_no_matches():
    def outcome(output):
        result = {"stdout": output, "returnCodeInterpretation": "No matches found"}
        call = {"tool_name": "Bash", "tool_input": {"command": "grep a *.b"}, "tool_response": result}
        return hosts.hook_type("claude-code")(call).calls()[0]["ok"]

    assert (outcome("(eval):1: no matches found: *.b"), outcome("")) == (False, True)


def test_codex_takes_the_shell_that_a_call_names(tmp_path):
    call = {"type": "function_call", "call_id": "c1", "arguments": json.dumps({"shell": "/bin/fish"})}
    (rollout := tmp_path / "rollout.jsonl").write_text(json.dumps({"payload": call}))

    hook = hosts.hook_type("codex")({"transcript_path": str(rollout), "tool_use_id": "c1"})
    assert hook.call_shell() == "fish"
