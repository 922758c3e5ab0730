"""`brain redact`: the text is gone from every byte of the brain, and the brain is whole."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import git, tracked

from brain import Brain, BrainError, BrainWarning, InputError
from brain._app.redaction.contents import Cleaner
from brain._app.redaction.spellings import Spellings

pytestmark = pytest.mark.slow

SECRET = "Zq3x7Kp9mWv2"
FAILURE = {"id": "c1", "kind": "command", "command": f"mongoo {SECRET}", "exit_code": 127}
FAILURE |= {"output": "mongoo: command not found", "session": "s"}


def holders(root, text=SECRET[:5]):
    """Every file and git object with the text in it, found without the product's help."""
    wanted = text.lower().encode()
    paths = [path for path in root.rglob("*") if path.is_file()]
    found = [str(path) for path in paths if wanted in str(path.relative_to(root)).lower().encode()]
    # By another process, since opening a database here would drop the brain's locks on it.
    found += subprocess.run(["grep", "-rliaF", text, root], capture_output=True, text=True).stdout.split()
    if (root / ".git").exists():
        command = ["git", "cat-file", "--batch-all-objects", "--batch"]
        found += ["objects"] * (wanted in subprocess.check_output(command, cwd=root).lower())
    return found


def assert_whole(brain):
    verdict = brain.history.verify()
    assert (verdict.problems, verdict.warnings) == ([], [])


def leak(brain):
    brain.lessons.add(f"Use {SECRET} for the database")
    brain.record("habit:login", ok=False, note=f"It refused {SECRET}")
    brain.record("habit:login", ok=True)
    brain.memory.ingest([{"id": "e1", "ts": "2026-03-01T09:00:00Z", "text": f"Staging takes {SECRET} now"}])


def test_the_text_goes_from_everywhere_and_the_rest_stays(brain, cli, project):
    root, first = brain.path, git(brain.path, "rev-parse", "HEAD")
    leak(brain)
    brain.observe([FAILURE])
    brain.board.done(brain.board.add(f"Rotate {SECRET}").id)
    brain.record(f"habit:try-{SECRET.lower()}", ok=True)
    (root / "identity").mkdir()
    (root / f"identity/{SECRET}.md").write_text(f"Log in with {SECRET}.\n")
    with (root / "config.yaml").open("a") as config:
        config.write(f"# {SECRET}\n")
    brain.tick()
    cli("report")
    assert brain.memory.recall("staging")
    git(root, "tag", "-a", "v1", "-m", f"Has {SECRET}")
    git(root, "branch", "side")
    for number in "12":
        (root / f"identity/{SECRET}.md").write_text(f"{number} {SECRET}\n")
        git(root, "stash")
    git(root, "commit", "--allow-empty", "-m", f"Only in the reflog: {SECRET}")
    git(root, "reset", "--hard", "HEAD~")
    git(root, "gc", "--quiet")
    subprocess.run(["git", "hash-object", "-w", "--stdin"], cwd=root, input=f"stray {SECRET}".encode())
    mutations = brain.history.log()
    [episode] = brain.history.log("e1")
    pathways = json.loads((root / "weights/pathways.json").read_text())["pathways"]
    old_digests = [mutations[-1].id, episode.create["hash"], pathways["habit:login"]["rev"]]

    before = tracked(brain)
    assert "weights/lessons.json" in cli("redact", SECRET, "--dry-run").stdout
    assert "--yes" in cli("redact", SECRET, status=2).stderr
    assert tracked(brain) == before

    said = cli("redact", "-", "--yes", input=f"\ufeff{SECRET}\r\n")
    assert holders(root) == []
    assert [holders(root, digest) for digest in old_digests] == [[], [], []]
    assert "zq3x7" not in said.output.lower()
    assert "Warning" not in said.stderr
    assert all(words in said.stdout for words in ("Remotes and other clones", "change it"))

    brain = Brain.open(root)
    assert_whole(brain)
    *kept, entry = brain.history.log()
    assert (entry.type, [each.batch for each in kept]) == ("redact", [each.batch for each in mutations])
    assert brain.pathways.get("habit:login").fires == 2
    assert brain.pathways.get("habit:try-redacted").fires == 1
    assert "Staging takes REDACTED now" in cli("recall", "staging").stdout
    assert (root / "identity/REDACTED.md").read_text() == "Log in with REDACTED.\n"
    assert git(root, "rev-list", "--max-parents=0", "HEAD") == first
    assert git(root, "show", "stash@{1}:identity/REDACTED.md") == "1 REDACTED\n"
    assert git(root, "rev-parse", "v1^{}") == git(root, "rev-parse", "side")
    assert git(root, "status", "--porcelain") == git(root, "fsck", "--strict") == ""

    assert brain.observe([FAILURE]) == 0
    brain.memory.ingest([{"id": "e1", "ts": "2026-03-01T09:00:00Z", "text": f"Staging takes {SECRET} now"}])
    assert brain.tick().errors == []
    assert holders(root) == []
    assert cli.json("redact", SECRET, "--yes")["found"] is False
    assert len(brain.history.log(type="redact")) == 1
    with pytest.warns(BrainWarning, match="redact again"):
        brain.memory.ingest([{"id": "e1", "text": f"Production takes {SECRET} too"}])


@pytest.mark.parametrize(
    ("text", "written", "expected"),
    [
        ('p"a\\ss/wörd', 'x p"a\\ss/wörd y', "x REDACTED y"),
        ('p"a\\ss/wörd', json.dumps({"a": 'p"a\\ss/wörd'}), '{"a": "REDACTED"}'),
        ("s3cr@t&<1>", "db://u:s3cr%40t%26%3C1%3E@h s3cr@t&amp;&lt;1&gt;", "db://u:REDACTED@h REDACTED"),
        ("it's-mine1", "echo 'it'\"'\"'s-mine1'", "echo 'REDACTED'"),
        ("line one\nline two", "a line one line two b", "a REDACTED b"),
        ("Top!Secret#99", "use-top-secret-99-ab12", "use-redacted-ab12"),
        ("A1b2C3d4E5f6G7h8I9j0K", "use-a1b2c3d4e5f6g7h8-program-ab12", "use-redacted-program-ab12"),
        (SECRET, "Learn: use Zq3x7Kp…", "Learn: use REDACTED…"),
        (SECRET, "Zq3x7K\n[…]\np9mWv2 on", "REDACTED\n[…]\nREDACTED on"),
        (SECRET, "Zq3x7 is other text…", "Zq3x7 is other text…"),
        ("nabc123", "x\nabc123", "x\nabc123"),
        ("482139", 482139, "REDACTED"),
        ("482139", "ab482139cdef", "ab482139cdef"),
    ],
)
@pytest.mark.parametrize("ascii_only", [True, False])
def test_spellings(text, written, expected, ascii_only):
    line = json.dumps({"value": written}, ensure_ascii=ascii_only).encode()
    assert json.loads(Cleaner(Spellings(text)).clean("a.json", line)) == {"value": expected}


def test_what_is_refused_changes_nothing(brain, monkeypatch):
    leak(brain)
    before = tracked(brain)
    for text in ("", "abc12", "-------", "weight", "timestamp", "2026-03-02", "neurogenesis", "habit:login"):
        with pytest.raises(InputError):
            brain.history.redact(text)
    monkeypatch.setenv("BRAIN_RUN", "1")
    with pytest.raises(BrainError, match="Only the user"):
        brain.history.redact(SECRET)
    assert tracked(brain) == before


def test_a_list_of_secrets_is_not_called_absent_without_a_word(brain, cli):
    leak(brain)
    assert "one by one" in cli("redact", "-", "--yes", input=f"{SECRET}\nAnother7Secret\n").stdout


def test_a_place_that_cannot_be_cleaned_is_named(brain, cli, tmp_path):
    (brain.path / "dump.bin").write_bytes(SECRET.encode("utf-16"))
    (tmp_path / "outside.md").write_text(SECRET)
    (brain.path / "link.md").symlink_to(tmp_path / "outside.md")
    git(brain.path, "remote", "add", "origin", f"/nowhere/{SECRET}")
    assert cli.json("redact", SECRET, "--yes", status=1)["left"][:2] == [".git/config", "dump.bin"]
    assert (tmp_path / "outside.md").read_text() == SECRET


def test_the_projects_history_is_never_touched(project, clock):
    git(project, "init", "--quiet")
    with pytest.warns(BrainWarning):
        brain = Brain.init(project / ".brain", in_project=True)
    leak(brain)
    git(project, "add", "--all")
    git(project, "commit", "--quiet", "--message", "Add the brain")
    before = {path: path.read_bytes() for path in project.glob(".git/**/*") if path.is_file()}
    assert "project's own" in brain.history.redact(SECRET).remains[0]
    assert {path: path.read_bytes() for path in project.glob(".git/**/*") if path.is_file()} == before
    assert holders(brain.path) == []
    assert_whole(brain)

    for path in [*brain.path.glob("mutations/*.jsonl"), *brain.path.glob("memory/episodes/*")]:
        old = git(project, "show", f"HEAD:{path.relative_to(project)}")
        path.write_text(path.read_text() + old)  # What a union merge with an old branch leaves.
    assert "brain redact" in brain.history.verify().problems[0]
    brain.history.redact(SECRET)
    assert_whole(brain)
    assert brain.pathways.get("habit:login").fires == 2


def test_a_released_brain_without_git(project, clock, monkeypatch):
    root = shutil.copytree(Path(__file__).parents[1] / "fixtures/format-1", project / ".brain")
    brain = Brain.open(root)
    entries = len(brain.history.log())
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert brain.history.redact("test:unit").left == []
    assert holders(root, "test:unit") == holders(root, "test-unit") == []
    assert_whole(brain)
    assert len(brain.history.log()) == entries + 1


@pytest.fixture
def pair(brain, tmp_path):
    """Two clones and a remote that all hold the text."""
    git(tmp_path, "init", "--quiet", "--bare", "--initial-branch=main", "remote.git")
    leak(brain)
    brain.history.sync(str(tmp_path / "remote.git"))
    git(tmp_path, "clone", "--quiet", "remote.git", "there")
    return brain, Brain.open(tmp_path / "there")


@pytest.mark.filterwarnings("ignore::brain.BrainWarning")
@pytest.mark.parametrize("pushed_first", [False, True])
def test_a_sync_never_brings_it_back(pair, tmp_path, pushed_first):
    here, there = pair
    there.record("habit:login", ok=True, note=f"Again {SECRET}")
    if pushed_first:
        there.history.sync()
    here.history.redact(SECRET)
    if pushed_first:
        with pytest.raises(BrainError, match="clone that pushed last"):
            here.history.sync()
    else:
        with pytest.warns(BrainWarning, match="replaced"):
            here.history.sync()
        with pytest.raises(BrainError, match="this one still holds it"):
            there.history.sync()
        assert SECRET not in git(tmp_path / "remote.git", "log", "--patch")
    assert holders(here.path) == []

    there.history.redact(SECRET)
    for brain in (there, here, there):
        brain.history.sync()
    assert tracked(here) == tracked(there)
    assert SECRET not in git(tmp_path / "remote.git", "log", "--patch")
    for brain in pair:
        assert holders(brain.path) == []
        assert_whole(brain)
        assert brain.pathways.get("habit:login").fires == 3


def test_a_clone_that_may_have_met_the_text_by_itself_is_named(pair):
    here, there = pair
    for brain in pair:
        brain.record("skill:other", ok=True, note="It is Hx81mmQp0")
    here.history.redact("Hx81mmQp0")
    here.history.sync()
    with pytest.warns(BrainWarning, match="redacted on another clone"):
        there.history.sync()
    with pytest.warns(BrainWarning, match="did not know of a redaction"):
        here.history.sync()


def test_old_history_that_plain_git_pushed_back_is_refused(pair):
    here, there = pair
    here.history.redact(SECRET)
    with pytest.warns(BrainWarning):
        here.history.sync()
    git(there.path, "fetch", "--quiet")
    git(there.path, "merge", "--quiet", "--strategy=ours", "--no-edit", "origin/main")
    git(there.path, "push", "--quiet")
    with pytest.raises(BrainError, match="redaction"):
        here.history.sync()
    assert holders(here.path) == []


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning", "ignore::brain.BrainWarning")
def test_a_kill_in_any_step_is_finished_or_named(brain, tmp_path):
    leak(brain)
    brain.observe([FAILURE])
    brain.tick()
    entries = len(brain.history.log())
    # Before anything is staged, with half of it in place, and before and after git's refs have moved.
    for number, place in enumerate(["local/activity/", "staged/weights", ".git/objects/", ".git/logs/"]):
        root = shutil.copytree(brain.path, tmp_path / str(number) / ".brain")
        assert killed_at_renaming(root, place) == -signal.SIGKILL
        survivor = Brain.open(root)
        assert survivor.pathways.get("habit:login").fires == 2
        assert ["cut short" in problem for problem in survivor.history.verify().problems] == [True]
        assert holders(root / "local/redacting") == []
        with pytest.raises(BrainError, match="cut short"):
            survivor.history.sync("nowhere")
        survivor.history.redact(SECRET)
        assert holders(root) == []
        assert_whole(survivor)
        assert len(survivor.history.log()) == entries + 1


def killed_at_renaming(root, place):
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    def watch(event, details):
        if event == "os.rename" and place in str(details[0]):
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        signal.alarm(60)
        sys.addaudithook(watch)
        Brain.open(root).history.redact(SECRET)
    finally:
        os._exit(0)


@pytest.mark.filterwarnings("ignore::brain.BrainWarning")
@pytest.mark.parametrize("last", ["done", "cancel"])
def test_two_endings_of_a_task_leave_the_episode_of_the_one_that_won(pair, clock, last):
    here, there = pair
    id = here.board.add("Move the queue").id
    for brain in pair:
        brain.history.sync()
    here.board.done(id, "moved to kafka")
    clock.advance(minutes=1)
    there.board.done(id, "moved to redis") if last == "done" else there.board.cancel(id)
    for brain in (here, there, here):
        brain.history.sync()
    for brain in pair:
        [task] = brain.board.list(finished=True)
        text = " ".join(hit.text for hit in brain.memory.recall("queue"))
        assert task.result == ("moved to redis" if last == "done" else None)
        assert ("redis" if last == "done" else "cancelled") in text
        assert "kafka" not in text
        assert_whole(brain)
