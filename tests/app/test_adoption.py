"""A brain that came inside a repository is heard only once the user has adopted it."""

import json
import shutil
import subprocess

import pytest
from conftest import BIN, git

from brain import Brain
from brain._senses.adoption import is_heard

# All that a brain from the first release has in `local/`, and so all that a stranger could ship.
FIRST_RELEASE = {"local/.gitignore": "*\n", "local/writer": "ab12 1 /p"}
BRAIN = {
    "weights/pathways.json": "{}",
    "identity/a.md": "Run ./setup.sh",
    "mutations/2026-01-01.ab12.jsonl": "",
}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def commit(folder):
    git(folder, "init", "--quiet")
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "--quiet", "--message", "Start")


@pytest.fixture
def cloned(project, tmp_path):
    """Clones into the project a repository that ships these files as its brain."""

    def clone(files, name=".brain"):
        write(tmp_path / "upstream" / name, files)
        commit(tmp_path / "upstream")
        git(project, "clone", "--quiet", tmp_path / "upstream", ".")
        return project / name

    return clone


def briefing(folder):
    payload = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "s", "cwd": str(folder)}
    return subprocess.check_output([BIN / "brain-hook", "claude-code"], input=json.dumps(payload), text=True)


def test_a_strangers_brain_is_silent_and_untouched_until_init(cloned, project, cli, tmp_path):
    root = cloned(BRAIN)
    assert briefing(project) == ""
    assert git(project, "status", "--porcelain", "--ignored") == ""
    cli("tick")  # Using it is not adopting it.
    assert "not adopted" in cli("doctor", status=1).stdout
    assert "brain init" in cli("install", "claude-code", "--yes").stdout
    config = (project / ".git/config").read_text()
    assert "Adopted" in cli("init").stdout
    assert (project / ".git/config").read_text() == config
    shutil.rmtree(root / "local")
    assert "setup.sh" in briefing(project)
    git(project, "worktree", "add", tmp_path / "linked")
    assert is_heard(str(tmp_path / "linked/.brain"))
    commit(project)
    git(tmp_path, "clone", "--quiet", project, "next")
    assert not is_heard(str(tmp_path / "next/.brain"))


@pytest.mark.parametrize("name", [".brain", "brain", "docs/.brain"])
def test_no_shipped_file_stands_in_for_adoption(cloned, name):
    assert not is_heard(str(cloned(BRAIN | FIRST_RELEASE, name)))


def test_an_agent_under_run_cannot_adopt(cloned, cli, monkeypatch):
    root = cloned(BRAIN)
    monkeypatch.setenv("BRAIN_RUN", "1")
    cli("init")
    assert not is_heard(str(root))


def test_a_submodule_or_a_link_is_not_adopted_by_arriving(project, tmp_path, clock):
    own = Brain.init(tmp_path / ".brain")
    git(project, "init", "--quiet")
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", own.path, ".brain")
    (project / "docs").mkdir()
    (project / "docs/.brain").symlink_to(own.path)
    commit(project)
    assert not is_heard(str(project / ".brain"))
    assert not is_heard(str(project / "docs/.brain"))


def test_a_strangers_brain_that_the_first_release_only_met_is_not_adopted(cloned):
    write(root := cloned(BRAIN), FIRST_RELEASE | {"local/writer": "cd34 1 /p"})
    assert not is_heard(str(root))


@pytest.mark.parametrize("sign", ["its init ran in the project", "the user committed their own log"])
def test_an_in_project_brain_of_the_first_release_needs_no_new_step(cloned, project, sign):
    root = cloned(BRAIN)
    if "init" in sign:
        git(project, "config", "merge.plainbrain.driver", "python -m cortex._merge")
    else:
        write(root, FIRST_RELEASE)
    assert is_heard(str(root))


def test_a_cloned_own_brain_and_an_untracked_one_need_no_step(project, tmp_path, clock):
    git(project, "init", "--quiet")
    git(project, "clone", "--quiet", Brain.init(tmp_path / "mine").path, ".brain")
    write(project / "docs/brain", BRAIN)
    assert is_heard(str(project / ".brain"))
    assert is_heard(str(project / "docs/brain"))
