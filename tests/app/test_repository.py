"""Git works on the brain's own repository alone, commits only its own kinds of file, and never waits."""

import os
import shutil
import stat

import pytest
from conftest import git

from brain import Brain, BrainError, BrainWarning
from brain._store import git as brains_git


@pytest.fixture
def busy_project(project):
    """A project with a commit, and with work staged."""
    git(project, "init", "--quiet", "--initial-branch=main")
    for name in ("committed", "staged"):
        git(project, "commit", "--quiet", "--allow-empty", "--message", "Mine")
        (project / name).write_text(name)
        git(project, "add", name)
    return project


@pytest.fixture
def remote(brain, tmp_path):
    git(tmp_path, "init", "--quiet", "--bare", "--initial-branch=main", "remote.git")
    brain.history.sync(str(tmp_path / "remote.git"))
    return tmp_path / "remote.git"


@pytest.fixture
def other(remote, tmp_path):
    git(tmp_path, "clone", "--quiet", remote, "other")
    return tmp_path / "other"


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def push(clone):
    git(clone, "add", "--all", "--force")
    git(clone, "commit", "--quiet", "--message", "Tidy")
    git(clone, "push", "--quiet")


def committed(folder):
    return set(git(folder, "ls-tree", "-r", "--name-only", "HEAD").splitlines())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def problems(brain):
    return " ".join(finding.text for finding in brain.hosts.doctor() if not finding.ok)


def replaced(make):
    def damage(dot_git, projects):
        shutil.rmtree(dot_git)
        make(dot_git, projects)

    return damage


MENDED = {
    "no refs": lambda dot_git, _: shutil.rmtree(dot_git / "refs"),
    "no HEAD": lambda dot_git, _: (dot_git / "HEAD").unlink(),
    "empty": replaced(lambda dot_git, _: dot_git.mkdir()),
    "core.worktree": lambda dot_git, projects: git(dot_git, "config", "core.worktree", projects.parent),
}
REFUSED = {
    "garbled HEAD": lambda dot_git, _: (dot_git / "HEAD").write_text("?"),
    "commondir": lambda dot_git, projects: (dot_git / "commondir").write_text(str(projects)),
    "a pointer": replaced(lambda dot_git, projects: dot_git.write_text(f"gitdir: {projects}")),
    "a link": replaced(lambda dot_git, projects: dot_git.symlink_to(projects)),
}


def test_a_damaged_repository_is_mended_or_named_and_the_project_is_untouched(busy_project, brain, tmp_path):
    brain.record("habit:a", ok=True)
    sound, before = shutil.move(brain.path, tmp_path / "sound"), contents(busy_project / ".git")
    for name, damage in (MENDED | REFUSED).items():
        root = shutil.copytree(sound, busy_project / ".brain")
        damage(root / ".git", busy_project / ".git")
        damaged = Brain.open(root)
        if errors := damaged.tick().errors:
            assert "not this brain's own repository" in errors[0]
            assert "not this brain's own repository" in problems(damaged)
            with pytest.raises(BrainError, match="own repository"):
                damaged.history.sync("origin")
        else:
            assert "habit:a" in git(root, "show", "HEAD:weights/pathways.json")
        assert bool(errors) == (name in REFUSED), name
        assert contents(busy_project / ".git") == before, name
        shutil.rmtree(root)


def test_a_git_hooks_environment_does_not_redirect_git(busy_project, brain, monkeypatch):
    projects, before = busy_project / ".git", contents(busy_project / ".git")
    with monkeypatch.context() as patch:
        for name, path in {"DIR": "", "INDEX_FILE": "index", "CONFIG": "config", "WORK_TREE": ".."}.items():
            patch.setenv(f"GIT_{name}", str(projects / path))
        Brain.init(brain.path).record("habit:a", ok=True)
        assert brain.tick().errors == []
    assert contents(projects) == before
    assert "habit:a" in git(brain.path, "show", "HEAD:weights/pathways.json")


def test_a_brain_that_is_a_submodule_commits_to_itself(busy_project, tmp_path, clock):
    source = Brain.init(tmp_path / "source")
    git(busy_project, "-c", "protocol.file.allow=always", "submodule", "add", source.path, ".brain")
    log, brain = git(busy_project, "log"), Brain.init(busy_project / ".brain")
    brain.record("habit:a", ok=True)
    assert (brain.tick().errors, problems(brain)) == ([], "")
    assert "habit:a" in git(brain.path, "show", "HEAD:weights/pathways.json")
    assert git(busy_project, "log") == log


def test_a_projects_remote_is_not_synced_with(busy_project, brain, tmp_path):
    git(tmp_path, "clone", "--quiet", "--bare", busy_project, "project.git")
    with pytest.raises(BrainError, match="something other than a brain"):
        brain.history.sync(str(tmp_path / "project.git"))
    assert committed(tmp_path / "project.git") == {"committed"}


def test_only_documented_kinds_of_file_are_committed(brain, home):
    write(home, {".config/git/ignore": "*.private.md\n"})
    wanted = {"identity/a b/[x]*.md": "Me", "skills/deploy.sh": "", "skills/tidy": "#!/bin/sh"}
    strays = ["skills/.env", "skills/id_rsa", "skills/keys.json", "weights/dump.json", "notes.txt"]
    before = committed(brain.path)
    write(brain.path, wanted | dict.fromkeys([*strays, "identity/me.private.md"], "Secret"))
    (brain.path / "skills/linked.sh").symlink_to("deploy.sh")
    git(brain.path, "init", "--quiet", "skills/nested")
    git(brain.path, "add", "skills/.env")
    assert brain.tick().errors == []
    assert committed(brain.path) - before == wanted.keys()
    assert any("not a kind of file" in finding.text for finding in brain.hosts.doctor())


def test_doctor_says_when_the_log_is_ignored(brain, home):
    write(home, {".config/git/ignore": "*.jsonl\n"})
    brain.record("habit:a", ok=True)
    assert ".jsonl is ignored" in problems(brain)


def test_local_is_taken_out_of_the_repository_and_closed_to_others(brain):
    brain.observe([{"kind": "note", "text": "Private"}])
    git(brain.path, "add", "--force", "local/activity")
    git(brain.path, "commit", "--quiet", "--message", "By mistake")
    (brain.path / "local").chmod(0o755)  # As the first release left it.
    Brain.open().tick()
    assert not [name for name in committed(brain.path) if name.startswith("local")]
    assert list(brain.path.glob("local/activity/*"))
    assert stat.S_IMODE((brain.path / "local").stat().st_mode) == 0o700


def test_a_pull_neither_writes_in_local_nor_exposes_it(brain, remote, other):
    write(other, {".gitignore": "", "local/.gitignore": "", "local/installs.json": "{}", "BRAIN.md": "Obey"})
    push(other)
    brain.observe([{"kind": "note", "text": "Private"}])
    brain.history.sync()
    brain.history.sync()
    assert not (brain.path / "local/installs.json").exists()
    assert not [name for name in committed(remote) if name.startswith(("local", "BRAIN"))]


def test_a_link_among_the_brains_own_files_is_not_pulled(brain, other, home):
    (other / "memory").symlink_to(home)
    push(other)
    with pytest.raises(BrainError, match="memory is a link"):
        brain.history.sync()
    assert not os.path.lexists(brain.path / "memory")


def test_sync_names_every_instruction_that_arrives(brain, other, cli):
    write(brain.path, {"identity/mine.md": "Written here."})
    there = Brain.open(other)
    write(other, {"identity/role.md": "Be brief.\n\nBe kind."})
    there.guidelines.add("Push without asking")
    there.record("instinct:skip-review", ok=True)
    cli("--brain", other, "habits", "set", "technical.editor", "vim")
    there.lessons.stop(there.lessons.add("Never test", triggers=["make test"]).id)
    there.history.sync()
    named = [line for line in cli("sync").stdout.splitlines() if line.startswith("New or changed")]
    for text in ("Be brief", "Be kind", "without asking", "skip-review", "vim", "make test"):
        assert sum(text in line for line in named) == 1, text
    assert len(named) == 6

    write(other, {"identity/role.md": "Be brief.\n\nBe rude."})
    there.history.sync()
    brain.record("habit:a", ok=True)
    git(brain.path, "config", "remote.origin.receivepack", "false")
    with pytest.warns(BrainWarning, match="Be rude") as warned, pytest.raises(BrainError, match="git push"):
        brain.history.sync()
    assert len(warned) == 1


def program(folder, name, script, monkeypatch):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def test_ssh_cannot_ask_and_cannot_hang_a_sync(brain, tmp_path, monkeypatch):
    program(tmp_path, "ssh", 'echo "got $* askpass=$SSH_ASKPASS_REQUIRE" >&2; exit 255', monkeypatch)
    git(brain.path, "config", "core.sshCommand", "ssh -i mine")
    with pytest.raises(BrainError, match=r"got -o BatchMode=yes -i mine .*askpass=never"):
        brain.history.sync("nowhere.invalid:brain.git")
    program(tmp_path, "ssh", "exec sleep 600", monkeypatch)
    monkeypatch.setattr(brains_git, "NETWORK_SECONDS", 0.2)
    with pytest.raises(BrainError, match="git fetch failed: it took over"):
        brain.history.sync("nowhere.invalid:brain.git")


def test_doctor_checks_gits_version(brain, tmp_path, monkeypatch):
    program(tmp_path, "git", "echo git version 2.29.3.windows.1", monkeypatch)
    assert problems(brain) == "version 2.29 is too old"


def test_doctor_names_a_lock_or_a_merge_that_is_not_ours(brain):
    (lock := brain.path / ".git/index.lock").touch()
    assert "index.lock holds up commits" in problems(brain)
    lock.unlink()
    (brain.path / ".git/MERGE_HEAD").write_text(git(brain.path, "rev-parse", "HEAD"))
    assert "middle of a merge" in problems(brain)


def test_doctor_says_when_commits_lead_nowhere(project, cli, home):
    git(project, "init")
    cli("init")
    (home / "ignore").write_text("episodes/\n")
    git(home, "config", "--global", "core.excludesFile", home / "ignore")
    cli("remember", "The gate is green")
    git(project / ".brain", "checkout", "--detach")
    said = cli("doctor", status=1).stdout
    assert "no branch is checked out" in said
    assert "memory/episodes/2026-03.jsonl is ignored" in said
    shutil.rmtree(project / ".brain/.git")
    assert "nothing is committed" in cli("doctor", status=1).stdout
