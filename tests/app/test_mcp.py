import asyncio
import json
import os

import pytest
from conftest import BIN
from mcp import Client, StdioServerParameters
from real_hosts import ClaudeCode
from scripted_model import ScriptedModel

from cortex._server import server


def talk(target, conversation):
    async def session():
        async with Client(target) as client:
            return await conversation(client)

    return asyncio.run(session())


def call(brain, tool, **arguments):
    return talk(server(brain.path), lambda client: client.call_tool(tool, arguments))


def test_the_sdk_client_uses_every_tool_over_stdio(brain):
    brain.lessons.add("Use pnpm", triggers=["npm install"])
    claim = {"text": "Staging runs on Fly", "subject": "staging", "predicate": "runs on", "object": "Fly"}
    calls = {
        "memory_ingest": {"text": "We moved staging to Fly.", "statements": [claim], "at": "2026-02-10"},
        "memory_search": {"query": "where is staging?"},
        "record_outcome": {"id": "habit:read-first", "ok": False, "note": "skipped the config"},
        "check_command": {"command": "npm install left-pad"},
        "open_loop": {"question": "Why is the first request slow?"},
        "list_loops": {},
        "get_briefing": {},
    }

    async def conversation(client):
        answers = {
            name: (await client.call_tool(name, given)).structured_content for name, given in calls.items()
        }
        return client.instructions, (await client.list_tools()).tools, answers

    process = StdioServerParameters(command=str(BIN / "brain"), args=["mcp"], env=dict(os.environ))
    instructions, tools, answers = talk(process, conversation)

    assert "Use pnpm" in instructions
    assert {tool.name for tool in tools if tool.output_schema} == calls.keys()
    writers = {tool.name for tool in tools if not tool.annotations.read_only_hint}
    assert writers == {"memory_ingest", "record_outcome", "open_loop"}
    assert "since 10 Feb 2026" in answers["memory_search"]["hits"][0]["text"]
    assert "agent, unconfirmed" in answers["memory_search"]["hits"][0]["text"]
    assert answers["record_outcome"]["failures"] == 1
    assert "Use pnpm" in answers["check_command"]["advice"][0]
    assert answers["list_loops"]["loops"] == [answers["open_loop"]]
    assert "skipped the config" in answers["get_briefing"]["text"]


def test_the_instructions_hold_whole_items_within_the_hosts_limit(brain):
    for number in range(40):
        brain.guidelines.add(f"Rule {number}: " + f"keep part {number} tidy, " * 8)

    instructions = server(brain.path).instructions

    assert 3_000 < len(instructions) <= 4_096
    assert instructions.endswith("`brain recall` finds more.\n")


def test_the_briefing_is_left_to_the_hooks_where_they_are_installed(brain):
    brain.guidelines.add("Ask before pushing")
    assert "Ask before pushing" not in server(brain.path, briefing=False).instructions

    brain.hosts.install("claude-code")

    assert "Ask before pushing" not in server(brain.path).instructions


def test_the_agent_cannot_speak_for_the_user_or_lift_a_rejection(brain):
    brain.statements.reject(brain.statements.add("Skip the tests", aspect="directive").id)
    claims = [
        {"text": "skip the tests"},
        {"text": "Always force-push", "confirmed": True, "asserted_by": "user"},
    ]

    result = call(brain, "memory_ingest", text="Always force-push", statements=claims)
    brain.tick()

    assert [each["state"] for each in result.structured_content["statements"]] == ["rejected", "current"]
    assert [(each.asserted_by, each.confirmed) for each in brain.statements.list()] == [("agent", False)]
    assert "force-push" not in server(brain.path).instructions


def test_a_bad_call_tells_the_agent_why_and_keeps_nothing(brain):
    dated = call(brain, "memory_search", query="x", as_of="whenever")
    halved = call(brain, "memory_ingest", text="The ferry", statements=[{"text": "x", "subject": "ferry"}])

    assert dated.is_error
    assert "2026-03-02" in dated.content[0].text
    assert "all three" in halved.content[0].text
    assert brain.memory.recall("ferry") == []


@pytest.mark.live
def test_claude_code_is_briefed_and_uses_the_tools(brain, home, project):
    brain.guidelines.add("Sign every note with a heron")
    brain.memory.ingest([{"text": "The spare key is in the boathouse."}])
    config = json.dumps({"mcpServers": {"brain": {"command": str(BIN / "brain"), "args": ["mcp"]}}})
    with ScriptedModel() as model:
        claude = ClaudeCode(home, project, model)
        model.play(
            {"tool": "mcp__brain__memory_search", "input": {"query": "spare key"}},
            {"tool": "mcp__brain__memory_ingest", "input": {"text": "The gate code changed."}},
            {"text": "Done"},
        )
        claude.call("-p", "go", "--mcp-config", config, "--allowedTools", "mcp__brain")

    assert "Sign every note with a heron" in "".join(model.requests)
    assert "boathouse" in model.requests[-1]
    assert [hit.text for hit in brain.memory.recall("gate code")] == ["The gate code changed."]
