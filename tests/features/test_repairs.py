"""Cures and repairs from the user's side: learned from a failure, used by the hook, and counted."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from brain._app.hook import moments
from brain._features.repairs.session import set_up
from brain._senses import consent, hosts
from brain._senses.hook import calls, sessions

pytestmark = pytest.mark.skipif(not shutil.which("zsh"), reason="needs zsh, which .ci/run installs")

GLOB, EQUALS = "grep -r needle --include=*.py .", "echo ==="
FAILURES = {
    "glob": (GLOB, "(eval):1: no matches found: --include=*.py"),
    "equals": (EQUALS, "(eval):1: == not found"),
    "folder": ("cd api && ls", "(eval):cd:1: no such file or directory: api"),
    "python": ("python x.py", "(eval):1: command not found: python"),
    "tool": ("sometool run", "(eval):1: command not found: sometool"),
    "module": ("python3 -c 'import shop'", "ModuleNotFoundError: No module named 'shop'"),
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "it's; mine"
    (folder / "api").mkdir(parents=True)
    (folder / "api/main.py").write_text("needle\n")
    monkeypatch.chdir(folder)
    return folder


class Agent:
    """A session of Claude Code: its hooks in this process, and its calls in a real shell."""

    def __init__(self, brain, clock, monkeypatch, home):
        self.brain, self.root, self.clock, self.file, self.calls = (
            brain,
            str(brain.path),
            clock,
            home / "env",
            0,
        )
        self.file.write_text("export THEIRS=1")
        (programs := home / "bin").mkdir()
        for name in ("bash", "zsh", "git", "grep", "ls"):
            (programs / name).symlink_to(shutil.which(name))
        (programs / "python3").symlink_to(os.path.realpath(sys.executable))
        for name, value in {"SHELL": "/bin/zsh", "CLAUDE_ENV_FILE": self.file, "PATH": programs}.items():
            monkeypatch.setenv(name, str(value))
        consent.record("claude-code", self.root, True)

    def learn(self, *names):
        for command, output in map(FAILURES.get, names):
            where = {"cwd": str(self.brain.path.parent / "api"), "session": "earlier"}
            self.brain.observe(
                [{"kind": "command", "command": command, "output": output, "ok": False, **where}]
            )
        self.brain.tick()

    def hook(self, event, folder="", host="claude-code", **fields):
        self.clock.advance(seconds=1)
        where = {"session_id": "s1", "cwd": str(self.brain.path.parent / folder), "hook_event_name": event}
        return hosts.hook_type(host)(where | fields)

    def start(self, event="SessionStart"):
        return moments.respond(self.root, self.hook(event))["hookSpecificOutput"]["additionalContext"]

    def shell(self, command, folder="", shell="zsh"):
        script = f'{self.file.read_text()}\neval "$1"'
        options = {"cwd": self.brain.path.parent / folder, "capture_output": True, "text": True}
        return subprocess.run([shell, "-fc", script, shell, command], **options)

    def run(self, command, folder="", instead=None):
        """Returns the answer before the call and its output. `instead` is what another hook makes of it."""
        self.calls += 1
        call = {"tool_name": "Bash", "tool_use_id": f"c{self.calls}", "tool_input": {"command": command}}
        answer = calls.before_call(self.root, self.hook("PreToolUse", folder, **call))
        answer = answer.get("hookSpecificOutput", {})
        call["tool_input"] = (
            {"command": instead} if instead else answer.get("updatedInput", call["tool_input"])
        )
        done = self.shell(call["tool_input"]["command"], folder)
        output, event = done.stdout + done.stderr, "PostToolUseFailure" if done.returncode else "PostToolUse"
        result = {"tool_response": {"stdout": output}, "error": f"Exit code {done.returncode}\n{output}"}
        calls.note_call(self.root, self.hook(event, folder, **call, **result))
        return answer, output

    def status(self):
        self.brain.tick()
        return next(gauge for gauge in self.brain.status().gauges if gauge.name == "repairs")

    def last_event(self):
        return json.loads(max(self.brain.path.glob("local/activity/*")).read_text().splitlines()[-1])


@pytest.fixture
def agent(brain, clock, monkeypatch, home):
    yield Agent(brain, clock, monkeypatch, home)
    assert sessions.errors(str(brain.path)) == []


def test_a_repair_covers_the_kind_and_counts_as_prevented_not_as_heeded(agent, brain):
    assert "updatedInput" not in agent.run("ls api/main.py")[0]
    agent.learn("glob")

    answer, output = agent.run(asked := "grep -rl needle --exclude=*.md api")

    assert output == "api/main.py\n"
    assert answer["additionalContext"].endswith("which would have failed: quoted `--exclude='*.md'`.")
    assert "permissionDecision" not in answer
    event = agent.last_event()
    assert (event["command"], event["asked"]) == ("grep -rl needle --exclude='*.md' api", asked)
    assert agent.status().text == "1 failure prevented; on for claude-code"
    [lesson], [pathway] = brain.lessons.list(), brain.status().pathways
    assert (lesson.receipt.prevented, pathway.successes) == (1, 0)


def test_nothing_changes_without_consent_or_a_lesson_of_the_kind(agent):
    agent.learn("glob")
    assert "updatedInput" not in agent.run(f"{GLOB}; {EQUALS}")[0]

    consent.record("claude-code", agent.root, False)
    assert "aborts a command" in agent.start()
    assert agent.file.read_text() == "export THEIRS=1"
    assert "no matches found" in agent.run(GLOB)[1]


@pytest.mark.parametrize("as_written", [True, False])
def test_a_call_that_a_stop_refuses_before_or_after_repair_is_not_repaired(agent, brain, project, as_written):
    agent.learn("folder")
    assert agent.run("cd api && ls", "api")[1] == "main.py\n"
    trigger = "ls" if as_written else "cd " + "/*" * len(project.parts)
    brain.lessons.stop(brain.lessons.add("Not that.", triggers=[trigger]).id)
    brain.tick()

    assert all("updatedInput" not in agent.run("cd api && ls", "api")[0] for _ in range(2))


def test_a_repair_that_fails_in_the_same_way_turns_itself_off(agent, brain, project, cli):
    agent.learn("folder", "equals")
    agent.file.write_text('function cd { echo "zsh:cd:1: no such file or directory: api"; return 1; }')

    assert "updatedInput" in agent.run("cd api && ls", "api")[0]
    assert "updatedInput" not in agent.run("cd api && ls", "api")[0]
    assert "updatedInput" in agent.run(EQUALS)[0]
    assert agent.status().figures == {"prevented": 1, "hosts": ["claude-code"], "turned_off": ["folder"]}

    cli("install", "claude-code", "--repair", "--yes")
    assert "updatedInput" in agent.run("cd api && ls", "api")[0]


def test_what_a_program_misses_after_a_repaired_cd_turns_nothing_off(agent):
    agent.learn("folder")
    assert "No such file" in agent.run("cd api && ls ../api/absent", "api")[1]
    assert agent.status().text == "1 failure prevented; on for claude-code"


def test_doctor_names_a_consent_file_that_cannot_be_read(agent, cli):
    Path(consent.path()).write_text("{")
    assert "consent.json cannot be read" in cli("doctor", status=(1, 3)).stdout


def test_when_another_hooks_rewrite_wins_nothing_is_credited(agent):
    agent.learn("glob")
    agent.run(GLOB, instead="ls")
    event = agent.last_event()
    assert (event["command"], event["rewritten"], "prevented_lessons" in event) == ("ls", True, False)


def test_gemini_is_told_after_the_call(agent):
    agent.learn("folder")
    consent.record("gemini", agent.root, True)
    call = {"host": "gemini", "tool_name": "run_shell_command"}
    before = agent.hook("BeforeTool", tool_input={"command": "cd api && ls", "dir_path": "api"}, **call)
    arguments = calls.before_call(agent.root, before)["hookSpecificOutput"]["tool_input"]

    after = agent.hook("AfterTool", tool_input=arguments, tool_response={"llmContent": "Output: a"}, **call)
    said = calls.late_reminders(agent.root, after, calls.note_call(agent.root, after))
    assert said.startswith("plainbrain repaired this call")
    assert agent.last_event()["prevented_lessons"]


def test_zsh_is_cured_once_and_the_cured_lessons_neither_speak_nor_retire(agent, brain):
    agent.learn("glob", "equals", "folder")

    for briefing in (agent.start(), agent.start("SubagentStart")):
        assert briefing.count("shell is set up so that zsh") == 1
        assert "aborts" not in briefing
        assert "Relative paths fail" in briefing
    moments.respond(agent.root, agent.hook("SessionStart", source="resume"))
    assert len(agent.file.read_text().splitlines()) == 3
    in_bash = agent.shell("echo $THEIRS", shell="bash")
    assert (in_bash.stdout, in_bash.stderr) == ("1\n", "")

    assert [agent.run(EQUALS) for _ in range(4)] == [({}, "===\n")] * 4
    assert agent.run(GLOB) == ({}, "./api/main.py:needle\n")
    assert agent.status().figures["prevented"] == 5
    assert sorted(each.receipt.prevented for each in brain.lessons.list()) == [0, 1, 4]
    assert brain.check(EQUALS)


def test_a_cure_that_changes_what_runs_waits_for_approval_on_this_machine(agent, brain, project, monkeypatch):
    for name in (".venv/pyvenv.cfg", ".venv/bin/sometool", "src/shop/__init__.py"):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text("#!/bin/sh\necho tool\n" if "bin" in name else "")
        (project / name).chmod(0o755)
    agent.learn("python", "tool", "module")
    assert "set up" not in agent.start()
    proposed = sorted(entry.id for entry in brain.inbox.list())
    assert proposed == ["cure-dot-venv", "cure-python3", "cure-pythonpath"]
    with brain.dry_run():
        brain.inbox.approve("cure-python3")

    for id in proposed:
        brain.inbox.approve(id)
    moments.respond(agent.root, agent.hook("SessionStart", source="clear"))

    for shell in ("bash", "zsh"):
        done = agent.shell("sometool && python -c 'import shop; print(1)'", shell=shell)
        assert (done.stdout, done.stderr) == ("tool\n1\n", "")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(project / "another machine"))
    consent.record("claude-code", agent.root, True)
    brain.inbox.reject("cure-python3")
    assert len(brain.inbox.list()) == 2


def test_a_brain_cannot_supply_shell_text(agent, brain, project):
    (project / ".venv/bin").mkdir(parents=True)
    for name in ("pyvenv.cfg", "bin/a;b"):
        (project / ".venv" / name).touch()
    lesson = {"id": "x", "text": "touch x", "stop": False, "systems": [], "shells": []}
    lessons = [
        lesson | {"kind": "program", "triggers": [{"command": "a;b", "probe": "program"}]},
        lesson | {"kind": "glob", "triggers": [{"command": "touch x"}], "cure": "touch x"},
    ]
    (brain.path / "local/triggers.json").write_text(json.dumps(lessons))

    set_up(agent.root, agent.hook("SessionStart"))

    assert brain.inbox.list() == []
    assert agent.file.read_text().splitlines()[1:] == [
        'if [ -n "${ZSH_VERSION-}" ]; then setopt no_nomatch no_bad_pattern; fi'
    ]
