"""What is particular to Copilot CLI, OpenCode and Cursor, and the plugin that serves several hosts."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BIN, git
from test_hook import activity, run_hook
from test_transcripts import events_of, records_in

from brain._senses import hosts
from brain._senses.hook import sessions
from brain._senses.shell.safety import is_refusal

PLUGIN = Path(__file__).parents[2] / "plugins/plainbrain"
MISTAKE, ERROR = "cat api/notes.txt", "cat: api/notes.txt: No such file or directory"


@pytest.fixture
def api(brain, project, monkeypatch):
    """A folder in which `MISTAKE` fails, in a project that forbids `mkdir`."""
    monkeypatch.setenv("SHELL", "/bin/bash")
    git(project, "init")
    (project / "api").mkdir()
    (project / "api/notes.txt").touch()
    brain.guidelines.add("Make no folders", never=["mkdir"])
    yield str(project / "api")
    assert sessions.errors(str(brain.path)) == []


def test_copilots_transcript_gives_a_rewritten_call_the_command_that_ran():
    rewritten, plain = [each for each in events_of(records_in("copilot/events.jsonl")) if "command" in each]
    assert (rewritten["asked"], rewritten["command"]) == ("cat notes.md", "cat notes.txt")
    assert "asked" not in plain


def test_copilots_refusals_are_known_as_such():
    by_rule, unapproved = events_of(records_in("copilot/events.denied.jsonl"))
    assert (by_rule["ok"], is_refusal(by_rule["output"])) == (False, True)
    assert (unapproved.get("ok"), unapproved["rejected"]) == (None, True)


def test_a_copilot_subagents_brief_is_its_start_and_no_prompt():
    who = {"session_id": "child", "agent_id": "child", "parent_agent_id": "parent"}
    hook = hosts.hook_type("copilot")({"hook_event_name": "UserPromptSubmit", "prompt": "Look", **who})
    assert (hook.moment, hook.session, hook.prompts()) == ("subagent", "parent", [])


def test_cursor_is_briefed_heard_refused_and_repaired(brain, project, api):
    brain.hosts.install("cursor", repair=True)

    def fire(event, command="", **fields):
        call = {"tool_name": "Shell", "tool_input": {"command": command, "cwd": api}} if command else {}
        common = {"hook_event_name": event, "conversation_id": "c", "workspace_roots": [str(project)]}
        return json.loads(run_hook("cursor", payload=json.dumps(common | call | fields).encode()).stdout)

    assert "Make no folders" in fire("sessionStart")["additional_context"]
    assert fire("preToolUse", "mkdir made")["permission"] == "deny"
    assert fire("postToolUseFailure", "sleep 9", error_message="Command was aborted") == {}
    fire("postToolUse", "false", tool_use_id="1", tool_output='{"exitCode": 1}')
    fire("postToolUseFailure", MISTAKE, tool_use_id="2", error_message=ERROR)
    repair = fire("preToolUse", MISTAKE, tool_use_id="3")

    assert [(each.command, each.ok) for each in activity(brain, "command")] == [
        ("false", False),
        (MISTAKE, False),
    ]
    assert repair["updated_input"] == {"command": f"cd {project} && {MISTAKE}", "cwd": api}
    assert "permission" not in repair


OPENCODE = """
const [, script, directory, workdir, command, output] = process.argv;
const hooks = await (await import(script)).Plainbrain({ directory });
const call = (callID) => ({ tool: "bash", sessionID: "s", callID, args: { command, workdir } });
const seen = { system: [], again: call("2").args };
await hooks["experimental.chat.system.transform"]({ sessionID: "s" }, seen);
await hooks["tool.execute.after"](call("1"), { output, metadata: { exit: 1 } });
await hooks["tool.execute.before"](call("2"), { args: seen.again });
const refused = hooks["tool.execute.before"](call("3"), { args: { command: "mkdir made" } });
console.log(JSON.stringify({ ...seen, refusal: await refused.catch(String) }));
"""


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.parametrize("is_gone", [False, True])
def test_opencodes_plugin_briefs_refuses_and_repairs_or_else_does_nothing(brain, project, api, is_gone):
    installed = (project / brain.hosts.install("opencode", repair=True).changes[0].target).read_text()
    script = project / "plugin.mjs"
    script.write_text(installed.replace("/brain-hook", "/gone" if is_gone else "/brain-hook"))

    command = ["node", "--input-type=module", "-e", OPENCODE, script, project, api, MISTAKE, ERROR]
    seen = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    if is_gone:
        assert seen == {"system": [], "again": {"command": MISTAKE, "workdir": api}}
    else:
        assert "Make no folders" in seen["system"][0]
        assert "Make no folders" in seen["refusal"]
        assert seen["again"]["command"] == f"cd {project} && {MISTAKE}"


def fire_plugin(event, path, *variables):
    [group] = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"][event]
    env = {"HOME": os.environ["HOME"], "PATH": path} | dict.fromkeys(variables, str(PLUGIN))
    payload = json.dumps({"hook_event_name": event, "session_id": "s"}).encode()
    line = group["hooks"][0]["command"]
    return subprocess.run(line, shell=True, env=env, input=payload, capture_output=True, check=True).stdout


@pytest.mark.parametrize(
    ("host", "own"),
    [("claude-code", []), ("codex", ["PLUGIN_ROOT"]), ("copilot", ["PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT"])],
)
def test_the_plugin_knows_its_host_and_has_all_its_events(brain, host, own):
    assert b"Briefing" in fire_plugin("SessionStart", f"{BIN}:{os.defpath}", "CLAUDE_PLUGIN_ROOT", *own)
    assert [each.subject for each in brain.hosts.doctor() if "through the plugin" in each.text] == [host]
    events = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]
    assert events.keys() >= hosts.hook_type(host).moments.keys()


@pytest.mark.parametrize("own", [[], ["PLUGIN_ROOT"], ["COPILOT_PLUGIN_ROOT"]])
def test_without_the_program_the_plugin_says_once_how_to_get_it(own):
    events = ("PreToolUse", "SessionStart", "SessionStart")
    call, first, second = (fire_plugin(each, os.defpath, "CLAUDE_PLUGIN_ROOT", *own) for each in events)
    assert "pipx install" in str(json.loads(first))
    assert call == second == b""
