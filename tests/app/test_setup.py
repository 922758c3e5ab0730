"""`brain setup`, brains in the data folder, and `doctor` on the whole machine."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BIN, git
from test_hook import Session

from brain import Brain, Machine
from brain._app import init
from brain._app.setup import past
from brain._senses import consent, find
from brain._senses.hook import sessions

SETTINGS = '{\r\n\t// mine\r\n\t"model": "x",\r\n\t"hooks": {}\r\n}'
MISTAKE = ("npm run test:unit", 'Exit code 1\nnpm error Missing script: "test:unit"'), ("npm run test", "")


@pytest.fixture(autouse=True)
def claude(home, monkeypatch, tmp_path, clock):
    """Claude Code's folder, on a machine whose PATH has no host."""
    (tools := tmp_path / "bin").mkdir()
    (tools / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", f"{BIN}:{tools}")
    (home / ".claude").mkdir()
    return home / ".claude"


def repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init", "--template=")
    return folder


def transcript(home, cwd, session, *calls):
    """Writes a session of Claude Code. Each call is a command and its error, if any."""
    lines = []
    for number, (command, error) in enumerate(calls):
        id, shared = f"toolu_{session}_{number}", {"sessionId": session, "cwd": str(cwd)}
        shared["timestamp"] = f"2026-03-01T09:{number:02}:00Z"
        use = {"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": id, "content": error, "is_error": bool(error)}
        lines += [
            {"type": "assistant", "message": {"content": [use]}, **shared},
            {"type": "user", "message": {"content": [result]}, **shared},
        ]
    path = home / ".claude/projects" / re.sub(r"\W", "-", str(cwd)) / f"{session}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def files_in(*folders):
    return {path: path.is_file() and path.read_bytes() for each in folders for path in each.rglob("*")}


def problems(cli):
    return {each["subject"]: each["text"] for each in cli.json("doctor", status=(0, 1)) if not each["ok"]}


def test_setup_learns_each_project_and_undo_puts_the_hosts_back(home, claude, cli, monkeypatch):
    shop, gone = repository(home / "my shop"), home / "gone"
    transcript(home, shop, "a", *MISTAKE)
    transcript(home, shop / "deleted-worktree", "b", *MISTAKE)
    transcript(home, gone, "c", *MISTAKE)
    transcript(home, shop, "d").with_name("folder.jsonl").mkdir()
    transcript(home, shop, "d").with_name("link.jsonl").symlink_to(home / "nowhere")
    (claude / "settings.json").write_bytes(SETTINGS.encode())
    (home / ".codex").mkdir()
    before = files_in(claude, home / ".codex", shop)

    assert "--yes" in cli("setup", status=2).stderr
    assert "2 past sessions in 1 project" in cli("setup", "--dry-run").stdout
    assert not Path(find.data_folder()).exists()

    done = cli("setup", "--yes")
    assert "folder.jsonl was skipped" in done.stderr
    for said in ("~/.codex/hooks.json", "Failed 2×", "`npm run test:unit`", "Next: cd ~/'my shop' && brain"):
        assert said in done.stdout
    assert done.stdout.count("consent.json") == done.stdout.count("Your step") == 1
    assert consent.answer("claude-code", str(shop))
    assert "`brain projects` lists" in cli("status", status=3).stderr
    assert not gone.exists()
    assert not (home / ".gemini").exists()

    monkeypatch.chdir(shop)
    assert "No host's files need a change" in cli("setup", "--yes").stdout
    assert [each["failures"] for each in cli.json("lessons")] == [2]
    assert problems(cli) == {}
    cli("setup", "--yes", "--no-repair")
    cli("setup", "--yes")
    assert not consent.answer("claude-code", str(shop))

    assert "~/.local/share/plainbrain" in cli("setup", "--undo", "--yes").stdout
    assert files_in(claude, home / ".codex", shop) == before
    assert files_in(Path(find.config_folder())) == {}
    assert cli.json("lessons")


def test_a_large_project_is_read_apart_and_a_broken_one_stops_nothing(home, claude, monkeypatch):
    large, broken = repository(home / "large"), repository(home / "broken")
    (Brain.init(broken).path / "config.yaml").write_text("lessons: [")
    transcript(home, broken, "a", MISTAKE[1])
    monkeypatch.setattr(past, "_WORTH_A_PROCESS", transcript(home, large, "b", *MISTAKE).stat().st_size)
    (claude / "settings.json").write_text("{oops")
    shares = []

    done = Machine().setup(progress=lambda done, total: shares.append(done / total))

    assert [each.split()[0] for each in done.problems] == ["claude-code", "~/broken:"]
    assert shares == sorted(shares)
    assert Brain.open(find.kept_brain(str(large))).lessons.list()
    assert {each.subject for each in Machine().doctor() if not each.ok} == {"claude-code", "projects"}


def test_a_dormant_project_still_teaches_the_machine(home):
    path = transcript(
        home, repository(home / "old"), "a", ("pyton x", "Exit code 127\npyton: command not found")
    )
    path.write_text(path.read_text().replace("2026-03-01", "2025-03-01"))
    assert Machine().setup().lessons == ["`pyton` is not installed here, or not on PATH."]


def test_which_folders_get_a_brain_and_share_one(home, tmp_path, cli, monkeypatch):
    shop, notes = repository(home / "shop"), home / "notes"
    assert Session(shop).fire("SessionStart") == {}
    git(home, "init", "--template=")
    git(shop, "commit", "--allow-empty", "-m", "Begin")
    git(shop, "worktree", "add", tmp_path / "branch")
    (notes / "2026").mkdir(parents=True)
    nested, secret = repository(notes / "tool"), repository(home / "clients/acme")
    cli("setup", "--yes")
    cli("projects", "exclude", home / "clients")
    before = files_in(shop)

    assert "# Briefing" in Session(tmp_path / "branch").told("SessionStart")
    assert files_in(shop) == before
    assert find.find_brain(str(shop)) == find.find_brain(str(tmp_path / "branch"))
    assert init.provide(str(notes)) == init.provide(str(notes / "2026")) != init.provide(str(nested))
    assert [init.provide(str(each)) for each in (home, home.parent, tmp_path, secret)] == [None] * 4
    assert [each["path"] for each in cli.json("projects")] == [str(notes), str(nested), str(shop)]

    assert "excluded as a whole" in cli("projects", "include", secret, status=2).stderr
    Path(find.exclusions_file()).write_bytes("\ufeff~/shop/ \r\n# a remark\r\n".encode())
    assert find.find_brain(str(tmp_path / "branch")) is None
    cli("projects", "include", shop)

    monkeypatch.chdir(tmp_path / "branch")
    cli("record", "habit:read-first", "true")
    assert "Moved" in cli("init").stdout
    assert Brain.open().path == shop / ".brain"
    assert Brain.open().pathways.get("habit:read-first").fires == 1
    assert git(shop, "status", "--porcelain") == ""
    assert [each["state"] for each in cli.json("projects")] == ["kept", "kept", "own"]


def test_an_event_that_reaches_two_hooks_counts_once_and_is_answered_once(brain, project, claude):
    brain.hosts.install("claude-code")
    Machine().setup()
    settings = claude / "settings.json", project / ".claude/settings.local.json"
    lines = [json.loads(path.read_text())["hooks"]["Stop"][0]["hooks"][0]["command"] for path in settings]

    def answers(event, lines=lines, **fields):
        payload = json.dumps({"session_id": "s", "cwd": str(project), "hook_event_name": event, **fields})
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        hooks = [subprocess.Popen(line, shell=True, **pipes) for line in lines]
        for hook in hooks:
            hook.stdin.write(payload)
            hook.stdin.close()
        return sum(bool(hook.stdout.read()) + hook.wait() for hook in hooks)

    assert answers("SessionStart", source="compact") == 1
    assert answers("SessionStart", lines[:1], source="compact") == 1
    answers("PostToolUse", tool_name="Bash", tool_input={"command": "make"})
    assert next(brain.path.glob("local/activity/*")).read_text().count("make") == 1
    for line, output in zip(lines, ("", "Added by the first hook"), strict=True):
        call = {"tool_name": "Bash", "tool_input": {"command": "pwd"}, "tool_use_id": "c"}
        answers("PostToolUse", [line], **call, tool_response={"stdout": output})
    assert next(brain.path.glob("local/activity/*")).read_text().count("pwd") == 1


def test_doctor_covers_the_machine_from_any_folder(home, claude, cli):
    cli("setup", "--yes")
    shop = repository(home / "shop")
    assert problems(cli) == {}

    (home / ".gemini").mkdir()
    transcript(home, shop, "a", *MISTAKE)
    sessions.log_error(init.provide(str(shop)), "claude-code Stop", OSError("disk full"))
    found = problems(cli)
    assert "no hook has fired" in found["claude-code"]
    assert "no hooks" in found["gemini"]
    assert found["projects"].startswith("~/shop: 1 hook error")

    (claude / "settings.json").write_text(
        (claude / "settings.json").read_text().replace("/brain-", "/x/brain-")
    )
    assert "which is gone" in problems(cli)["claude-code"]


def test_a_brain_in_the_home_folder_is_warned_of_and_keeps_out_of_excluded_folders(home, cli):
    secret, other = repository(home / "clients/acme"), repository(home / "blog")
    assert "mixes them" in cli("init", home).stderr
    cli("projects", "exclude", home / "clients")
    assert [find.find_brain(str(each)) for each in (secret, other)] == [None, str(home / ".brain")]


def test_choices_about_repairs_outlive_a_move_and_an_undo(home, cli, monkeypatch):
    monkeypatch.chdir(shop := repository(home / "shop"))
    consent.record("claude-code", None, True)
    cli("setup", "--yes")
    consent.record("claude-code", init.provide(str(shop)), False)
    cli("init")
    cli("setup", "--undo", "--yes")
    assert [consent.answer("claude-code", str(each)) for each in (shop / ".brain", home)] == [False, True]


def test_undo_does_not_pass_over_hooks_in_a_folder_that_a_variable_named(home, cli, monkeypatch):
    (elsewhere := home / "elsewhere").mkdir()
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDE_CONFIG_DIR", str(elsewhere))
        cli("setup", "--yes")
    assert "elsewhere/settings.json" in cli("setup", "--undo", "--yes", status=(0, 1, 3)).output
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(elsewhere))
    cli("setup", "--undo", "--yes")
    assert list(elsewhere.iterdir()) == []
