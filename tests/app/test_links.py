"""No link leads a read or a write out of the brain."""

import json
import shutil
import subprocess

import pytest
from conftest import BIN

pytestmark = pytest.mark.filterwarnings("ignore::brain.BrainWarning")

SECRET = "ZEBRA"
TARGETS = {".json": f'{{"{SECRET}": 1}}', ".yaml": f"{SECRET}: 1", ".py": f'"""{SECRET}"""'}
FILES = [
    *("BRAIN.md", "config.yaml", ".gitignore", "weights/pathways.json", "operations/goals.yaml"),
    *("identity/me.md", "reflexes/timing.py", "mutations/2026-03-02.other.jsonl", "mutations/old.json"),
    *("memory/episodes/2026-03.jsonl", "local/index.sqlite", "local/lock", "local/report.html"),
]
FOLDERS = ["weights", "habits", "identity", "reflexes", "memory", "local", "local/activity", "local/told"]
COMMANDS = [["init"], ["remember", "It rained."], ["note", "Hi"], ["context"], ["reflex", "list"], ["tick"]]


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*")}


@pytest.fixture
def plant(project, cli, tmp_path):
    """Makes the project's brain anew, with one link to a secret. Returns the folder that holds that."""
    cli("init", "--in-project")
    sound = shutil.move(project / ".brain", tmp_path / "sound")

    def plant(name):
        for folder in (project / ".brain", outside := tmp_path / "outside"):
            shutil.rmtree(folder, ignore_errors=True)
        link = shutil.copytree(sound, project / ".brain") / name
        outside.mkdir()
        target = outside / f"secret{link.suffix or '.md'}"
        target.write_text(TARGETS.get(link.suffix, SECRET))
        shutil.rmtree(link) if link.is_dir() else link.unlink(missing_ok=True)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(outside if name in FOLDERS else target)
        return outside

    return plant


def test_no_command_follows_a_link(plant, cli):
    for name in FILES + FOLDERS:
        before = contents(outside := plant(name))
        for arguments in COMMANDS:
            result = cli(*arguments, status=(0, 3))
            assert SECRET not in result.output, (name, arguments)
            assert result.exit_code == 0 or "link" in result.output, (name, arguments)
        assert contents(outside) == before, name


@pytest.mark.parametrize("name", ["BRAIN.md", "local/told", "local/hook-errors.log"])
def test_no_hook_follows_a_link(plant, project, name):
    before = contents(outside := plant(name))
    (project / ".brain/config.yaml").write_text("briefing: [")  # So that it falls back, and logs an error.
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(project)})
    assert SECRET not in subprocess.check_output(
        [BIN / "brain-hook", "claude-code"], input=payload, text=True
    )
    assert contents(outside) == before


def test_a_link_does_not_cross_into_or_out_of_local(brain, cli):
    (brain.path / "identity").mkdir()
    (brain.path / "local/private.md").write_text(SECRET)
    (brain.path / "identity/me.md").symlink_to("../local/private.md")
    assert SECRET not in brain.context().text
    (brain.path / "local/activity").symlink_to("../mutations")
    assert "activity is a link" in cli("note", "Hi", status=3).stderr
