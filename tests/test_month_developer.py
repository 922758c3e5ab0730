"""A developer's month with Claude Code: hooks by day, and the commands that a person runs in between."""

import json
import os
from datetime import UTC, datetime
from itertools import count

import pytest
from conftest import git, tracked

from brain._senses.hook import sessions
from brain._senses.hosts import hook_type
from cortex._hook import _respond

NO_TASK = ("taskr migrate", "bash: line 1: taskr: command not found")
NO_GREP = ("fastgrep total", "bash: line 1: fastgrep: command not found")
NO_MAKEFILE = ("make", "make: *** No targets specified and no makefile found.  Stop.")
RED_TESTS = ("pytest -q", "FAILED tests/test_invoice.py::test_total - assert 2 == 3\n1 failed in 0.02s")
MIGRATE = "taskrun migrate"


class Claude:
    """Gives payloads to the hook in this process, since a month of processes would take too long."""

    def __init__(self, brain, project, clock):
        self.root, self.clock, self.ids = str(brain.path), clock, count(1)
        self.fields = {"cwd": str(project)}

    def fire(self, event, **fields):
        self.clock.advance(seconds=20)
        answer = _respond(
            self.root, hook_type("claude-code")({**self.fields, "hook_event_name": event, **fields})
        )
        assert sessions.errors(self.root) == []
        return answer

    def told(self, event, **fields):
        return self.fire(event, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")

    def start(self, day, prompt):
        self.clock.set(march(day))
        self.fields["session_id"] = f"march-{day}"
        answer = self.fire("SessionStart", source="startup")
        self.briefing, self.notice = (
            answer["hookSpecificOutput"]["additionalContext"],
            answer.get("systemMessage"),
        )
        self.fire("UserPromptSubmit", prompt=prompt)

    def run(self, command, error=None, **fields):
        """What the agent is told before the call and after it. A refused call does not run."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"t{next(self.ids)}"}
        before = self.fire("PreToolUse", **call, **fields).get("hookSpecificOutput", {})
        if before.get("permissionDecision"):
            return before["permissionDecision"], before["permissionDecisionReason"]
        if error:
            after = self.told("PostToolUseFailure", **call, **fields, error=f"Exit code 1\n{error}")
        else:
            after = self.told("PostToolUse", **call, **fields, tool_response={"stdout": "ok"})
        return before.get("additionalContext", ""), after

    def end(self):
        assert self.fire("Stop") == self.fire("SessionEnd") == {}


def march(day):
    return datetime(2026, 3, day, 9, tzinfo=UTC)


def commit(project, clock, message, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", clock().isoformat())
    monkeypatch.setenv("GIT_COMMITTER_DATE", clock().isoformat())
    git(project, "commit", "--quiet", "--allow-empty", "--message", message)


@pytest.fixture
def shop(project, clock, monkeypatch):
    git(project, "init", "--quiet")
    commit(project, clock, "Start the shop", monkeypatch)
    return project


def first_week(claude, cli):
    claude.start(2, "The invoice total is wrong, can you fix it?")
    assert "Nothing has been learned yet" in claude.briefing
    assert claude.run(*NO_TASK) == ("", "")
    for call in (["which taskrun"], [MIGRATE], RED_TESTS, RED_TESTS, ["pytest -q"]):
        assert claude.run(*call) == ("", "")
    claude.end()
    cli("loops", "open", "Why does the checkout page hang on large carts?")
    cli("record", "habit:read-first", "true", "Read the config first")

    claude.start(3, "Build the native part. From now on, always ask before pushing.")
    assert f"What worked: `{MIGRATE}`" in claude.briefing
    assert "pytest" not in claude.briefing
    helper = {"agent_id": "a1", "agent_type": "general-purpose"}
    assert MIGRATE in claude.told("SubagentStart", **helper)
    claude.run(*NO_MAKEFILE, **helper)
    claude.run("make -C native", **helper)
    claude.run(*NO_GREP)
    claude.end()

    claude.start(5, "Never push without asking me first.")
    assert "What worked: `make -C native`" in claude.briefing
    reminder, afterwards = claude.run(*NO_TASK)
    assert "not installed" in reminder
    assert MIGRATE in reminder
    assert afterwards == ""
    claude.run(MIGRATE)
    claude.end()


def second_week(claude, cli, fix_the_checkout):
    for day in (9, 10, 11):
        claude.start(day, "Migrate the database.")
        assert "brain inbox" in claude.notice
        assert "pushing" not in claude.briefing
        claude.run(*NO_TASK)
        if day == 9:
            fix_the_checkout()
        claude.end()
    [loop] = cli.json("loops", "--finished")
    assert "batch the price queries" in cli("why", loop["id"]).stdout

    inbox = {entry["kind"]: entry for entry in cli.json("inbox")}
    assert sorted(inbox) == ["guideline", "lesson"]
    assert "too early" not in json.dumps(inbox["lesson"])
    assert "Never push without asking me first." in cli("why", inbox["guideline"]["id"]).stdout
    cli("inbox", "approve", inbox["lesson"]["id"], status=2)
    cli("inbox", "reject", inbox["guideline"]["id"], "--yes")
    cli("undo")
    for entry in inbox.values():
        cli("inbox", "approve", entry["id"], "--yes")
    cli("lessons", "dismiss", "makefile")
    cli("tick")


def idle_week(brain, cli, clock):
    before, logged = tracked(brain), len(cli.json("log", "--all"))
    for day in range(14, 23):
        clock.set(march(day))
        cli("tick")
    changed = {name for name, content in tracked(brain).items() if before.get(name) != content}
    assert {name for name in changed if not name.startswith("mutations")} == {"weights/pathways.json"}
    assert {(each["type"], each["target"]) for each in cli.json("log", "--all")[logged:]} == {
        ("decay", "habit:read-first")
    }


def last_week(claude, cli, install):
    claude.start(23, "Back from holiday. Migrate and build.")
    assert "ask" in claude.briefing.partition("## Instructions from the user")[2].partition("##")[0]
    assert claude.notice is None
    assert claude.run(*NO_TASK)[0] == "deny"
    assert claude.run(*NO_TASK)[0] == ""  # It is refused only once.
    assert claude.run(*NO_MAKEFILE) == ("", "")
    claude.end()

    assert "fastgrep" in claude.briefing
    install("fastgrep")
    claude.start(30, "Where is the total computed?")
    assert "fastgrep" not in claude.briefing
    claude.end()
    assert sorted(lesson["state"] for lesson in cli.json("lessons", "--finished")) == ["dismissed", "retired"]


def test_a_month(shop, brain, cli, clock, home, monkeypatch):
    def install(program):
        (home / program).touch(mode=0o755)
        monkeypatch.setenv("PATH", str(home), prepend=os.pathsep)

    cli("install", "claude-code")
    claude, fix = (
        Claude(brain, shop, clock),
        "Fix the checkout page hang on large carts: batch the price queries",
    )
    first_week(claude, cli)
    second_week(claude, cli, lambda: commit(shop, clock, fix, monkeypatch))
    idle_week(brain, cli, clock)
    last_week(claude, cli, install)

    [lesson] = cli.json("lessons")
    assert "5 of 6 since" in lesson["receipt"]["text"]
    assert "Learn: `taskr` is not installed" in git(brain.path, "log", "--format=%s")
    assert git(brain.path, "status", "--porcelain") == git(shop, "status", "--porcelain") == ""
    assert "ask" in cli("recall", "pushing").stdout
    cli("report", home / "report.html")
    assert "taskr" in (home / "report.html").read_text(encoding="utf-8")
    cli("verify")
    cli("doctor")


def test_a_program_that_only_the_hook_can_find_keeps_its_lesson(shop, brain, clock):
    claude = Claude(brain, shop, clock)
    claude.start(2, "Show the log.")
    claude.run("git log", "bash: git: command not found")
    claude.end()
    claude.start(3, "Show the log.")
    assert "`git` is not installed" in claude.briefing
