"""Making, finding and adopting a brain."""

import json
import subprocess
import sys

import pytest
from conftest import BIN, git, tracked

from brain import Brain


def test_only_init_creates_a_brain(cli, project):
    assert "brain init" in cli("record", "habit:a", "true", status=3).stderr
    assert list(project.iterdir()) == []


def test_init_is_safe_to_repeat_and_stays_out_of_the_project(cli, project):
    git(project, "init", "--quiet")
    assert "five to ten pathways" in cli("init").stdout
    cli("record", "habit:a", "true")
    (project / ".brain/config.yaml").write_text("# mine\n")
    before = tracked(Brain.open())
    cli("init", project)
    assert tracked(Brain.open()) == before
    assert (project / ".git/info/exclude").read_text().count("/.brain/") == 1
    assert git(project, "status", "--porcelain") == ""


def test_a_project_with_a_mutations_folder_is_not_taken_for_a_brain(cli, project):
    (project / "mutations").mkdir()
    (project / "mutations/createUser.ts").touch()
    assert cli.json("init", ".")["path"] == str(project / ".brain")


def test_the_brain_is_found_from_below_and_from_a_worktree(brain, project, tmp_path, monkeypatch):
    git(project, "init", "--quiet")
    git(project, "commit", "--allow-empty", "--message", "Start")
    git(project, "worktree", "add", tmp_path / "linked")
    for folder in (project / "src/deep", tmp_path / "linked/src"):
        folder.mkdir(parents=True)
        monkeypatch.chdir(folder)
        assert Brain.open().path == brain.path


def test_the_flag_outranks_the_environment_which_outranks_the_folder(brain, cli, tmp_path, monkeypatch):
    flagged, named = Brain.init(tmp_path / "flagged"), Brain.init(tmp_path / "named")
    monkeypatch.setenv("BRAIN_ROOT", str(named.path))
    assert cli.json("status")["path"] == str(named.path)
    assert cli.json("status", "--brain", flagged.path)["path"] == str(flagged.path)


def test_everything_but_history_works_without_git(cli, project, monkeypatch):
    monkeypatch.setenv("PATH", str(BIN))
    for command in (["init"], ["record", "habit:a", "true"], ["tick"], ["verify"]):
        cli(*command)
    assert not (project / ".brain/.git").exists()


def test_a_command_runs_alone_and_the_library_imports_lazily(brain):
    assert subprocess.check_output([sys.executable, "-m", "cortex.review"], text=True) == "Nothing moved.\n"
    listing = "import sys, brain; print(*(name for name in sys.modules if name.startswith('brain')))"
    assert subprocess.check_output([sys.executable, "-c", listing], text=True) == "brain\n"


@pytest.fixture
def brainmd(project):
    """A folder as brainmd 0.2 leaves it, with a log file from 0.1."""
    live = {
        "instinct:ask-first": {
            "weight": 0.3,
            "fires": 1,
            "successes": 1,
            "lastFired": None,
            "notes": "Asked",
        },
        "weekly digest": {
            "weight": 0.44999999999999996,
            "fires": 10,
            "successes": 9,
            "lastFired": "2026-03-01T10:00:00.123Z",
            "floor": 0.25,
            "contexts": {"cron": 3},
            "lastOutcome": {"ok": True},
        },
    }
    files = {
        "weights/pathways.json": {"schema": 2, "description": "Mine", "pathways": live},
        "weights/pruned.json": {"pathways": {"habit:gone": {"weight": 0, "fires": 4, "successes": 0}}},
        "mutations/2026-01-01T10-00-00-000Z.json": {
            "type": "neurogenesis",
            "target": "weekly digest",
            "timestamp": "2026-01-01T10:00:00.000Z",
        },
        "mutations/2026-02-01.jsonl": {
            "type": "strengthen",
            "target": "weekly digest",
            "from": 0.4,
            "to": 0.45,
            "timestamp": "2026-02-01T10:00:00.000Z",
        },
    }
    for name, content in files.items():
        (project / "brain" / name).parent.mkdir(parents=True, exist_ok=True)
        (project / "brain" / name).write_text(json.dumps(content))
    return project / "brain"


def test_a_brainmd_folder_opens_in_place_with_nothing_lost(brainmd, cli):
    old_logs = {path: path.read_bytes() for path in (brainmd / "mutations").iterdir()}
    cli("record", "weekly digest", "true")
    cli("review")
    content = json.loads((brainmd / "weights/pathways.json").read_text())
    digest = content["pathways"]["weekly digest"]
    assert (content["schema"], content["description"]) == (2, "Mine")
    assert (digest["weight"], digest["fires"], digest["failures"], digest["floor"]) == (0.5, 11, 1, 0.25)
    assert (digest["contexts"], digest["lastOutcome"]) == ({"cron": 3}, {"ok": True})
    assert cli.json("record", "habit:gone", "true")["fires"] == 5
    assert [entry["actor"] for entry in cli.json("log", "weekly digest")][:3] == [
        "brainmd",
        "brainmd",
        "user",
    ]
    assert {path: path.read_bytes() for path in old_logs} == old_logs
    cli("verify")


def test_a_personal_brain_gets_its_own_advice(cli):
    said = cli("init", "--global").stdout
    assert "guidelines add --global" in said
    assert "import" not in said


def test_an_adopted_pathway_is_a_scar_only_if_it_mostly_failed(project, cli):
    (project / "brain/weights").mkdir(parents=True)
    pathways = {f"habit:{worked}-of-4": {"weight": 0.2, "fires": 4, "successes": worked} for worked in (1, 3)}
    (project / "brain/weights/pathways.json").write_text(json.dumps({"pathways": pathways}))
    briefing = cli("context").stdout
    assert "habit:1-of-4" in briefing
    assert "habit:3-of-4" not in briefing


def test_init_adopts_a_brainmd_folder_and_lifts_to_floors(brainmd, cli, project):
    assert "Stop brainmd's scripts" in cli("init").stdout
    assert cli("init").stdout == f"Using the brain at {brainmd}\n"
    assert cli.json("init") == {"path": str(brainmd), "created": False}
    assert not (project / ".brain").exists()
    assert not (brainmd / ".git").exists()
    assert "0.30 → 0.80, lifted to its floor" in cli("log", "instinct:ask-first").stdout


def test_init_in_a_worktree_uses_the_brain_that_it_shares(cli, project, tmp_path, monkeypatch):
    git(project, "init")
    git(project, "commit", "--allow-empty", "-m", "Begin")
    git(project, "worktree", "add", tmp_path / "branch")
    cli("init")
    monkeypatch.chdir(tmp_path / "branch")
    assert cli.json("init") == {"path": str(project / ".brain"), "created": False}
