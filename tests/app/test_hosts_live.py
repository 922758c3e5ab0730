"""The whole story on each real host. Run with scripts/test-hosts."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BIN, git
from real_hosts import WITH_HOOKS, ClaudeCode, Codex, Copilot, Gemini, OpenClaw, OpenCode
from scripted_model import ScriptedModel

from brain import Brain

pytestmark = pytest.mark.live

MISTAKE, FIX = "ls --colour=never", "ls --color=never"


@pytest.fixture
def model():
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def project(project):
    folder = project / "café 🧠"
    folder.mkdir()
    return folder


def brain(host, *arguments):
    done = subprocess.run(
        [BIN / "brain", *arguments], cwd=host.project, env=host.env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commands(project):
    return [
        (event.command, event.ok) for event in Brain.open(project)._brain.activity.select(kinds=["command"])
    ]


def wired(kind, home, project, model, *options):
    host = kind(home, project, model)
    git(project, "init")
    brain(host, "init")
    brain(host, "install", host.name, *options)
    return host


@pytest.mark.parametrize("kind", WITH_HOOKS)
def test_a_mistake_in_one_run_is_a_lesson_in_the_next(kind, home, project, model):
    host = wired(kind, home, project, model)

    first = host.run("List the files", host.shell(MISTAKE), host.shell(FIX))
    second = host.run("List them again", host.shell(MISTAKE))

    assert FIX not in first[0]
    assert "s memory. Use when" in first[0] or "plainbrain/SKILL.md" in first[0]
    assert FIX in second[0]
    assert "plainbrain lesson" in second[1]
    brain(host, "tick")
    assert commands(project) == [(MISTAKE, False), (FIX, True), (MISTAKE, False)]
    assert (
        len([event for event in Brain.open(project)._brain.activity.select() if event.speaker == "user"]) == 2
    )
    brain(host, "doctor")


@pytest.mark.parametrize("kind", WITH_HOOKS)
def test_a_prompt_brings_up_what_shares_its_subject(kind, home, project, model):
    host = wired(kind, home, project, model)
    Brain.open(project).loops.open("Why is the first request after a deploy slow?")
    assert "first request" in host.run("Deploys feel slow. Look into it.")[0]


@pytest.mark.parametrize("kind", WITH_HOOKS)
def test_hooks_whose_program_is_gone_hold_nothing_up_and_the_transcript_is_found(kind, home, project, model):
    host = wired(kind, home, project, model)
    for settings in [*project.glob(".[cg]*/**/*.json"), *project.glob(".opencode/plugins/*")]:
        settings.write_text(settings.read_text().replace("/brain-hook", "/gone/brain-hook"))

    host.run("Make a folder", host.shell("mkdir made"))

    assert (project / "made").is_dir()
    brain(host, "tick")
    assert commands(project) == ([] if kind is OpenCode else [("mkdir made", True)])


@pytest.mark.parametrize("kind", WITH_HOOKS)
def test_a_stopped_call_does_not_run_the_first_time(kind, home, project, model):
    host = wired(kind, home, project, model)
    lessons = Brain.open(project).lessons
    lessons.stop(lessons.add("Folders are made by the build.", triggers=["mkdir"]).id)

    requests = host.run("Make folders", host.shell("mkdir first"), host.shell("mkdir second"))

    assert "did not run" in requests[1]
    assert [path.name for path in project.glob("[a-z]*")] == ["second"]
    assert commands(project) == [("mkdir second", True)]


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, Gemini])
def test_the_server_is_offered_and_the_briefing_comes_once(kind, home, project, model):
    host = wired(kind, home, project, model, "--mcp")
    Brain.open(project).lessons.add("Folders are made by the build.", triggers=["mkdir"])

    requests = host.run("Wait", host.shell("sleep 8"))  # A host may not wait for its servers.

    assert "memory_search" in requests[-1]
    assert requests[-1].count("made by the build") == 1


@pytest.mark.parametrize(
    ("kind", "tool", "fields"),
    [
        (ClaudeCode, "Agent", {"subagent_type": "general-purpose"}),
        (Copilot, "task", {"agent_type": "general-purpose", "name": "look"}),
        (OpenCode, "task", {"subagent_type": "general"}),
    ],
)
def test_a_subagent_starts_with_the_lessons(kind, tool, fields, home, project, model):
    host = wired(kind, home, project, model)
    Brain.open(project).lessons.add("Folders are made by the build.", triggers=["mkdir"])
    task = {"description": "Look", "prompt": "Look around"} | fields

    requests = host.run("Farm it out", {"tool": tool, "input": task})

    [to_subagent, *_] = [request for request in requests if "Farm it out" not in request]
    assert "made by the build" in to_subagent
    brain(host, "tick")
    events = Brain.open(project)._brain.activity.select()
    assert [each.text for each in events if each.speaker == "user"] == ["Farm it out"]


@pytest.mark.parametrize(("kind", "verb"), [(ClaudeCode, "install"), (Codex, "add"), (Copilot, "install")])
def test_the_plugin_blocks_nothing_without_the_program_and_briefs_with_it(kind, verb, home, project, model):
    host = kind(home, project, model)
    for name in (".claude-plugin", "plugins"):
        shutil.copytree(Path(__file__).parents[2] / name, home / "clone" / name)
    if kind is ClaudeCode:
        host.call("plugin", "validate", home / "clone")
    host.call("plugin", "marketplace", "add", home / "clone")
    host.call("plugin", verb, "plainbrain@plainbrain")

    without = host.run("Make a folder", host.shell("mkdir made"))
    assert (project / "made").is_dir()
    assert ("pipx install" in without[0]) == (kind is not ClaudeCode)  # That one tells the person itself.

    host.env["PATH"] += f":{BIN}"
    Brain.init(project / ".brain").lessons.add("Folders are made by the build.", triggers=["mkdir"])
    assert host.run("Hello")[0].count("made by the build") == 1
    assert "through the plugin" in brain(host, "doctor")


def test_openclaw_learns_through_its_job_and_is_briefed_at_bootstrap(home, project, model):
    host = OpenClaw(home, project, model)
    checklist = "- Check the mail\n- Run `node ~/brain/cortex/review.js review`\n"
    (project / "HEARTBEAT.md").write_text(checklist)
    brain(host, "init")

    def jobs():
        listed = json.loads(host.call("cron", "list", "--all", "--json"))["jobs"]
        return {job["name"]: job["id"] for job in listed}

    with host.gateway():
        settings = json.loads((home / ".openclaw/openclaw.json").read_text())
        assert "--replace-brainmd" in brain(host, "install", "openclaw", "--mcp")
        assert "Nothing to change" in brain(host, "install", "openclaw", "--mcp")
        ids = jobs()
        assert "heartbeat`" in host.call("cron", "scratch", ids["heartbeat-main"])

        host.run("List the files", host.shell(MISTAKE), host.shell(FIX))
        host.call("cron", "run", ids["plainbrain-main"], "--wait")
        assert commands(project) == [(MISTAKE, False), (FIX, True)]
        assert FIX in host.run("List them again")[0]
        brain(host, "doctor")

        brain(host, "uninstall", "openclaw")
        assert "plainbrain-main" not in jobs()
        assert "plainbrain" not in host.call("cron", "scratch", ids["heartbeat-main"])
    after = json.loads((home / ".openclaw/openclaw.json").read_text())
    assert [after.get(key) for key in ("hooks", "mcp")] == [settings.get(key) for key in ("hooks", "mcp")]
    assert (project / "HEARTBEAT.md").read_text() == checklist
