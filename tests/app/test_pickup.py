"""A tick finds new commits and new transcript lines by itself."""

import json
import os

import pytest
from conftest import git

from brain import Brain


def seen(brain, kind):
    brain.tick()
    brain._brain.expire()
    return [event.command or event.text for event in brain._brain.activity.select(kinds=[kind])]


def commit(folder, message):
    git(folder, "commit", "--allow-empty", "-m", message)


def test_each_commit_is_picked_up_once_from_any_worktree(brain, project, tmp_path):
    git(project, "init")
    assert seen(brain, "commit") == []
    commit(project, "Fix the parser\n\nIt dropped the last line.")
    assert seen(brain, "commit") == ["Fix the parser\n\nIt dropped the last line."]

    git(project, "worktree", "add", tmp_path / "side")
    commit(tmp_path / "side", "Speed up the cache")

    assert sorted(seen(brain, "commit"))[1:] == ["Speed up the cache"]


def test_the_first_look_leaves_old_commits_alone(brain, project, monkeypatch):
    git(project, "init")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2025-01-01T00:00:00Z")
    commit(project, "Long ago")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-03-01T00:00:00Z")
    commit(project, "Yesterday")

    assert seen(brain, "commit") == ["Yesterday"]


class Transcript:
    def __init__(self, home, cwd):
        slug = "".join(c if c.isalnum() else "-" for c in str(cwd))
        self.path, self.cwd = home / ".claude/projects" / slug / "s.jsonl", str(cwd)
        self.path.parent.mkdir(parents=True)

    def line(self, role, block):
        record = {"type": role, "sessionId": "s", "cwd": self.cwd, "message": {"content": [block]}}
        return json.dumps(record) + "\n"

    def call(self, command):
        block = {"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}}
        return self.line("assistant", block)

    def result(self, command):
        return self.line("user", {"type": "tool_result", "tool_use_id": command, "content": "done"})

    def grow(self, *pieces):
        with self.path.open("a") as file:
            file.writelines(pieces)


@pytest.fixture
def transcript(home, project):
    return Transcript(home, project)


def test_a_call_is_kept_until_its_result_is_whole(brain, transcript):
    transcript.grow(transcript.call("ls"), transcript.result("ls"), transcript.call("make"))
    assert seen(brain, "command") == ["ls"]
    transcript.grow(transcript.result("make")[:30])
    assert seen(brain, "command") == ["ls"]
    transcript.grow(transcript.result("make")[30:], "not json\n")
    assert seen(brain, "command") == ["ls", "make"]


def test_a_dry_run_uses_nothing_up(brain, transcript):
    transcript.grow(transcript.call("ls"), transcript.result("ls"))
    with brain.dry_run():
        brain.tick()
    assert seen(brain, "command") == ["ls"]


def test_old_transcripts_are_left_to_import(brain, transcript):
    transcript.grow(transcript.call("ls"), transcript.result("ls"))
    os.utime(transcript.path, (0, 0))
    assert seen(brain, "command") == []


def test_a_folder_with_its_own_brain_keeps_its_sessions(brain, project, home):
    (project / "inner").mkdir()
    inner, transcript = Brain.init(project / "inner/.brain"), Transcript(home, project / "inner")
    transcript.grow(transcript.call("ls"), transcript.result("ls"))

    assert (seen(brain, "command"), seen(inner, "command")) == ([], ["ls"])


def test_it_can_be_turned_off(brain, transcript):
    (brain.path / "config.yaml").write_text("hosts: {transcripts: false}")
    transcript.grow(transcript.call("ls"), transcript.result("ls"))
    assert seen(brain, "command") == []


def test_the_brains_own_commands_are_no_activity(brain, transcript):
    for command in ("/opt/bin/brain check 'ls'", "ls brain"):
        transcript.grow(transcript.call(command), transcript.result(command))
    assert seen(brain, "command") == ["ls brain"]
