"""Wiring a brain into a host's settings, and taking it out again."""

import json
import os
import signal
import subprocess
import sys
import tomllib
from itertools import count

import pytest
from conftest import BIN, git

from brain._app.doctor import hooks
from brain._app.install.hook_files import hook_program
from brain._senses.hook import sessions
from brain._senses.hosts.installer import command_line

SETTINGS = {
    "claude-code": ".claude/settings.local.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}
FLAT = {  # These have no groups of handlers.
    "copilot": ".github/hooks/plainbrain.json",
    "cursor": ".cursor/hooks.json",
    "opencode": ".opencode/plugins/plainbrain.js",
}
THEIRS = '{"hooks": [{"type": "command", "command": "say done"}]}'
AS_PEOPLE_SAVE_THEM = [
    "",
    "{}",
    '{"hooks": {}}\n',
    '{\n    "env": {"A": "é"},\n    "hooks": {\n        "SessionStart": []\n    }\n}',
    f'\ufeff// Mine\r\n{{\r\n\t"hooks": {{"SessionStart": [{THEIRS}]}} // Loud\r\n}}\r\n',
]


def snapshot(*folders):
    paths = (path for folder in folders for path in folder.rglob("*") if ".brain" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize("host", SETTINGS | FLAT)
def test_install_repeats_safely_hides_from_git_and_leaves_no_trace(brain, cli, project, home, host):
    git(project, "init")
    cli("init")
    before = snapshot(project, home)
    assert "brain-hook" in cli("install", host, "--mcp", "--dry-run").stdout
    assert snapshot(project, home) == before

    assert (SETTINGS | FLAT)[host] in cli("install", host, "--mcp").stdout
    assert git(project, "status", "--porcelain") == ""
    assert cli.json("install", host)["changes"] == []
    [skill] = project.glob(".*/skills/plainbrain/SKILL.md")
    assert f"{BIN}/brain record" in skill.read_text()

    cli("uninstall", host)
    assert snapshot(project, home) == before


@pytest.mark.parametrize("text", AS_PEOPLE_SAVE_THEM)
def test_settings_come_back_to_the_byte(brain, project, text):
    path = write(project / SETTINGS["gemini"], text)

    brain.hosts.install("gemini", mcp=True)
    installed = path.read_text(encoding="utf-8")
    assert installed.count("brain-hook gemini; exit 0") == 6
    assert all(word in installed for word in ("say done", "// Loud", "é") if word in text)

    brain.hosts.uninstall("gemini")
    assert path.read_bytes() == text.encode()


@pytest.mark.parametrize("text", ["{}", '{"version": 1, "hooks": {"stop": [{"command": "say done"}]}}'])
def test_cursors_file_gets_a_version_only_while_it_needs_ours(brain, project, text):
    path = write(project / FLAT["cursor"], text)

    brain.hosts.install("cursor")
    settings = json.loads(path.read_text())
    assert settings["version"] == 1
    assert settings["hooks"]["stop"][-1]["command"].endswith("brain-hook cursor; exit 0")

    brain.hosts.uninstall("cursor")
    assert path.read_text() == text


def test_what_the_user_adds_afterwards_stays(brain, project):
    brain.hosts.install("claude-code")
    path = project / SETTINGS["claude-code"]
    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"][0]["hooks"] += json.loads(THEIRS)["hooks"]
    path.write_text(json.dumps(settings | {"model": "opus"}))

    brain.hosts.uninstall("claude-code")

    assert json.loads(path.read_text()) == {"hooks": {"Stop": [json.loads(THEIRS)]}, "model": "opus"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{\n"a": 1,,\n}', "line 2"), ("[]", "a JSON object"), ('{"hooks": 3}', "`hooks` must be")],
)
def test_a_broken_file_is_named_and_nothing_changes(brain, cli, project, text, cause):
    write(project / SETTINGS["codex"], text)
    before = snapshot(project)

    error = cli("install", "codex", status=3).stderr

    assert "hooks.json" in error
    assert cause in error
    assert snapshot(project) == before


def test_a_file_that_teammates_share_is_left_alone(brain, project, home):
    git(project, "init")
    shared = write(project / SETTINGS["gemini"], "{}")
    git(project, "add", shared)

    done = brain.hosts.install("gemini", mcp=True)

    assert shared.read_text() == "{}"
    assert "brain-hook gemini" in (home / ".gemini/settings.json").read_text()
    assert any("gemini mcp add" in step for step in done.steps)
    brain.hosts.uninstall("gemini")
    assert not (home / ".gemini").exists()


def test_codex_gets_its_server_and_the_user_is_told_to_trust_the_hooks(brain, cli, project):
    config = write(project / ".codex/config.toml", 'model = "m"\n')

    assert "/hooks" in cli("install", "codex", "--mcp").stdout

    settings = tomllib.loads(config.read_text())
    assert settings["model"] == "m"
    assert settings["mcp_servers"]["plainbrain"]["args"][-2:] == ["mcp", "--no-briefing"]


def in_a_bare_shell(command, cwd, stdin=""):
    return subprocess.run(
        ["/bin/sh", "-c", command],
        cwd=cwd,
        env={"HOME": os.environ["HOME"]},
        input=stdin,
        capture_output=True,
        text=True,
    )


def test_the_hook_of_a_brain_kept_apart_works_in_a_bare_shell(cli, project, tmp_path):
    apart = tmp_path / "it's $mine"
    cli("init", apart)
    cli("--brain", apart, "record", "instinct:ask-first", "true")
    cli("--brain", apart, "install", "codex")
    [group] = json.loads((project / SETTINGS["codex"]).read_text())["hooks"]["SessionStart"]
    payload = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(project)}

    assert "ask-first" in in_a_bare_shell(group["hooks"][0]["command"], project, json.dumps(payload)).stdout


def test_the_cron_line_works_in_a_bare_shell(cli, tmp_path):
    root = tmp_path / "100% mine"
    cli("init", root)
    *schedule, command = cli("--brain", root, "install", "cron").stdout.split(" ", 5)
    assert schedule == ["*/15", "*", "*", "*", "*"]
    assert command.count("%") == command.count("\\%") == 1

    done = in_a_bare_shell(command.replace("\\%", "%"), "/")

    assert (done.returncode, done.stderr) == (0, "")
    assert (root / "local/tick.json").exists()


def test_openclaw_must_be_there(brain, cli, monkeypatch):
    monkeypatch.setenv("PATH", str(BIN))
    assert "not on the PATH" in cli("install", "openclaw", status=3).stderr


def hook_commands(path):
    groups = [group for groups in json.loads(path.read_text())["hooks"].values() for group in groups]
    return [handler["command"] for group in groups for handler in group["hooks"]]


@pytest.mark.parametrize("host", SETTINGS)
def test_the_command_line_works_under_an_emoji_and_exits_0_once_we_are_gone(cli, tmp_path, host):
    project = tmp_path / "café 🧠"
    cli("init", project / ".brain")
    cli("--brain", project, "record", "instinct:ask-first", "true")
    cli("--brain", project, "install", host, "--mcp")
    [command] = set(hook_commands(project / SETTINGS[host]))
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(project)})

    assert "ask-first" in in_a_bare_shell(command, project, payload).stdout
    gone = in_a_bare_shell(command.replace("/brain-hook", "/gone/brain-hook"), project, payload)
    assert (gone.returncode, gone.stdout) == (0, "")


@pytest.mark.parametrize("named", ["", "BRAIN_ROOT='/my brain' "])
def test_the_first_releases_hooks_are_known_upgraded_and_removed(brain, project, named):
    brain.hosts.install("codex")
    path = project / SETTINGS["codex"]
    current = path.read_text()
    released = current.replace("; exit 0", "").replace('"command": "', f'"command": "{named}')
    path.write_text(released)
    sessions.note_firing(str(brain.path), "codex", "Stop")

    [finding] = [each for each in brain.hosts.doctor() if each.subject == "codex"]
    assert finding.ok
    assert "brain install codex" in finding.text
    brain.hosts.install("codex")
    assert path.read_text() == current
    path.write_text(released)
    brain.hosts.uninstall("codex")
    assert not path.exists()


def test_a_windows_path_is_a_command_to_powershell_and_to_git_bash():
    program = "C:/Users/Ann Lee/bin/brain-hook.EXE"
    line = command_line([program, "codex", "--brain", r"D:\my brain"])
    assert line == r"C:'/Users/Ann Lee/bin/brain-hook.EXE' codex --brain D:'\my brain'"
    assert hook_program(f"{line}; exit 0") == program


@pytest.mark.parametrize("content", [None, "", "theirs"])
@pytest.mark.parametrize("host", SETTINGS)
def test_every_file_that_is_a_link_stays_one(brain, project, home, host, content):
    git(project, "init")
    paths = [project / change.target for change in brain.hosts.install(host, mcp=True).changes]
    brain.hosts.uninstall(host)
    for number, path in enumerate(paths):
        theirs = {".json": '{"model": "x"}\n', ".md": ""}.get(path.suffix, "# Mine\n")
        if content is not None:
            write(home / str(number), content and theirs)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.symlink_to(home / str(number))
    before = snapshot(project, home)

    brain.hosts.install(host, mcp=True)
    assert all(path.is_symlink() and "brain" in path.read_text() for path in paths)
    brain.hosts.uninstall(host)
    assert all(path.is_symlink() for path in paths)
    assert snapshot(project, home) == before


def test_links_lead_neither_into_a_tracked_file_nor_from_one(brain, project, home):
    git(project, "init")
    shared, profile = write(project / "shared.json", "{}"), write(home / ".profile", "Mine")
    skill = project / ".agents/skills/plainbrain/SKILL.md"
    for link, target in ((project / SETTINGS["gemini"], shared), (skill, profile)):
        link.parent.mkdir(parents=True)
        link.symlink_to(target)
    git(project, "add", shared, skill)

    brain.hosts.install("gemini")
    brain.hosts.install("codex")

    assert (shared.read_text(), profile.read_text()) == ("{}", "Mine")


def test_a_tracked_link_to_a_folder_chooses_no_file_either(brain, project, home):
    git(project, "init")
    theirs = write(home / "other/SKILL.md", "Mine")
    (project / ".agents/skills").mkdir(parents=True)
    (project / ".agents/skills/plainbrain").symlink_to(theirs.parent)
    git(project, "add", ".agents")

    brain.hosts.install("codex")
    brain.hosts.uninstall("codex")

    assert theirs.read_text() == "Mine"


def is_killed(work, write):
    """Runs `work` in a child that is killed at its nth write. Returns whether it got that far."""
    if pid := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return bool(status)
    writes = count(1)

    def watch(event, details):
        opens = event == "open" and isinstance(details[0], str) and details[2] & os.O_WRONLY
        if (opens or event in ("os.rename", "os.remove", "os.rmdir")) and next(writes) == write:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        signal.alarm(60)
        sys.addaudithook(watch)
        work()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("then", ["install", "uninstall"])
@pytest.mark.parametrize("verb", ["install", "uninstall"])
@pytest.mark.slow
def test_a_kill_at_every_write_is_named_and_either_command_clears_up(brain, project, verb, then):
    write(project / ".codex/config.toml", 'model = "m"\n')
    verbs = {
        "install": lambda: brain.hosts.install("codex", mcp=True),
        "uninstall": lambda: brain.hosts.uninstall("codex"),
    }
    states = {"uninstall": snapshot(project)}
    verbs["install"]()
    states["install"] = snapshot(project)

    for nth in count(1):
        verbs["uninstall" if verb == "install" else "install"]()
        if not is_killed(verbs[verb], nth):
            break
        if snapshot(project) not in states.values():
            assert hooks.of_brain(brain._brain, "codex").cure == f"`brain {verb} codex`"
        verbs[then]()
        assert snapshot(project) == states[then]
    assert nth > 6
