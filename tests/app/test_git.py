"""A brain that spans machines, through real git."""

import json
import random
import subprocess
from datetime import timedelta

import pytest
from conftest import BIN, START, git, tracked

from brain import Brain, BrainError, BrainWarning

pytestmark = pytest.mark.slow

pytestmark = pytest.mark.filterwarnings("ignore::brain.BrainWarning")  # Repairs are reported.


@pytest.fixture
def remote(tmp_path):
    git(tmp_path, "init", "--quiet", "--bare", "--initial-branch=main", "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def clone(brain, remote, tmp_path):
    def make(name="there", *options, clock=None):
        git(tmp_path, "clone", "--quiet", *options, remote, name)
        return Brain.open(tmp_path / name, clock=clock)

    brain.record("habit:a", ok=True, note="first")
    brain.record("skill:other", ok=True)
    brain.history.sync(str(remote))
    return make


def sync(*brains):
    for brain in (*brains, *brains[:-1]):
        brain.history.sync()


def edit(brain, id, **fields):
    path = brain.path / "weights/pathways.json"
    content = json.loads(path.read_text())
    content["pathways"][id].update(fields)
    path.write_text(json.dumps(content, indent=2))


def commit(brain):
    git(brain.path, "add", "--all")
    git(brain.path, "commit", "--quiet", "--message", "By hand", check=False)


def test_a_tick_commits_what_was_learned_whatever_the_users_git_settings(brain, home):
    (home / ".gitconfig").write_text("[commit]\ngpgsign = true\n[user]\nuseConfigOnly = true\n")
    for _ in range(3):
        brain.record("habit:a", ok=True)
    assert brain.tick().errors == []
    assert "strengthen pathway habit:a: 0.30 → 0.35" in git(brain.path, "log", "-1", "--format=%B")
    assert git(brain.path, "status", "--porcelain") == ""


def test_the_first_push_says_what_leaves_the_machine(brain, cli, remote):
    assert "weights/ (2)" in cli("sync", remote, "--dry-run").stderr
    assert git(remote, "branch") == ""
    assert "The first push" in cli("sync", remote).stderr
    assert cli("sync").stderr == ""
    assert "local" not in git(remote, "ls-tree", "--name-only", "main")


def test_brains_that_were_started_apart_merge(brain, remote, tmp_path, clock):
    clock.advance(hours=1)
    other = Brain.init(tmp_path / "other")
    for each in (brain, other):
        each.record("habit:a", ok=True)
        each.history.sync(str(remote))
    assert other.pathways.get("habit:a").fires == 2


def test_sync_retries_a_lost_race(brain, clone, remote, tmp_path):
    there = clone()
    there.record("habit:a", ok=True)
    there.tick()
    rival = tmp_path / "receive"
    once = (
        f"[ -e {tmp_path}/raced ] || {{ touch {tmp_path}/raced; git -C {there.path} push -q origin main; }}"
    )
    rival.write_text(f'#!/bin/sh\n{once}\nexec git receive-pack "$@"\n')
    rival.chmod(0o755)
    git(brain.path, "config", "remote.origin.receivepack", rival)
    brain.record("habit:a", ok=True)
    brain.history.sync()
    assert (tmp_path / "raced").exists()
    assert brain.pathways.get("habit:a").fires == 3


def thresholds(brain):
    return next(each.values for each in brain.reflexes.list() if each.name == "timing")


def test_two_machines_tune_one_reflex(brain, clone):
    there = clone()
    brain.reflexes.tune("timing", "too noisy")
    there.reflexes.tune("timing", "missed")
    script = there.path / "reflexes/timing.py"
    script.write_text(script.read_text().replace("QUIET_FROM = 23", "QUIET_FROM = 21") + "# Mine\n")
    sync(brain, there)
    assert tracked(brain) == tracked(there)
    assert script.read_text().endswith("# Mine\n")
    assert thresholds(brain)["QUIET_FROM"] == 21
    assert (thresholds(brain)["URGENT"], thresholds(brain)["GAP_MINUTES"]) in [(0.75, 40), (0.65, 20)]


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_without_the_driver_a_tick_repairs_a_reflex(brain, clone, style):
    there = clone()
    for each, hour in ((brain, 21), (there, 20)):
        each.reflexes.set("timing", "QUIET_FROM", hour)
        commit(each)
    brain.history.sync()
    git(there.path, "-c", f"merge.conflictStyle={style}", "pull", "--no-rebase", check=False)
    script = there.path / "reflexes/timing.py"
    assert "<<<<<<<" in script.read_text()
    there.tick()
    assert script.read_text().count("QUIET_FROM = ") == 1
    commit(there)
    sync(there, brain)
    assert script.read_text() == (brain.path / "reflexes/timing.py").read_text()
    assert "edit" not in [each.type for each in there.history.log("timing")]


def test_two_edits_to_a_reflexs_code_are_left_to_a_person(brain, clone):
    there = clone()
    for number, each in enumerate((brain, there)):
        script = each.path / "reflexes/timing.py"
        script.write_text(script.read_text() + f"print({number})\n")
    brain.history.sync()
    with pytest.raises(BrainError, match=r"timing\.py changed both"):
        there.history.sync()


@pytest.mark.parametrize("tuned_here", [True, False])
def test_a_clone_that_checked_out_nothing_still_joins(brain, clone, remote, tmp_path, tuned_here):
    git(remote, "symbolic-ref", "HEAD", "refs/heads/master")  # As a plain `git init --bare` leaves it.
    git(tmp_path, "clone", "--quiet", remote, ".brain")
    there = Brain.init(tmp_path / ".brain")
    (brain if tuned_here else there).reflexes.tune("timing", "too noisy")
    sync(brain, there)
    assert there.pathways.get("habit:a").fires == 1
    assert thresholds(brain)["URGENT"] == thresholds(there)["URGENT"] == 0.75


def test_a_state_file_that_does_not_parse_is_not_committed(brain):
    brain.record("habit:a", ok=True)
    brain.tick()
    brain.loops.open("Why is the backup slow?")
    (brain.path / "weights/pathways.json").write_text("{")
    brain.tick()
    assert git(brain.path, "status", "--porcelain") == " M weights/pathways.json\n"


def test_a_contradiction_that_two_clones_settle_differently_keeps_one_side(brain, clone, clock):
    for text in ("always use pnpm", "never use pnpm"):
        brain.statements.add(text, aspect="directive")
        clock.advance(minutes=1)
    brain.tick()
    brain.history.sync()
    (entry,) = brain.inbox.list()
    there = clone()
    brain.guidelines.settle(entry.id, "earlier")
    clock.advance(minutes=1)
    there.guidelines.settle(entry.id, "later")
    sync(brain, there)
    brain.tick()
    assert [each.text for each in brain.statements.list()] == ["never use pnpm"]


def test_sync_does_not_start_a_second_branch(clone, remote):
    there = clone()
    git(there.path, "branch", "-m", "master")
    with pytest.raises(BrainError, match="git branch -m main"):
        there.history.sync()
    assert git(remote, "branch").split() == ["*", "main"]


def test_a_conflict_in_the_users_own_file_merges_nothing(brain, clone):
    there = clone()
    for number, each in enumerate((brain, there)):
        (each.path / "config.yaml").write_text(f"pathways:\n  start: 0.{number + 4}\n")
    brain.history.sync()
    with pytest.raises(BrainError, match=r"config\.yaml changed both"):
        there.history.sync()
    assert git(there.path, "status", "--porcelain") == ""


def test_a_newer_format_on_the_remote_is_not_merged(brain, clone):
    there = clone()
    (there.path / "mutations/2027-01-01.future.jsonl").write_text('{"id":"ab","v":2}\n')
    commit(there)
    git(there.path, "push", "--quiet")
    with pytest.raises(BrainError, match="Upgrade plainbrain"):
        brain.history.sync()
    assert brain.history.verify().ok


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_plain_pull_needs_no_hand_work(brain, clone, how):
    there = clone()
    for each, id in ((there, "habit:there"), (brain, "reflex:here")):
        each.record("habit:a", ok=False, note=id)
        each.record(id, ok=True)
        each.tick()
    there.history.sync()
    git(brain.path, "pull", "--quiet", "--no-edit", how)
    assert brain.pathways.get("habit:a").fires == 3
    assert len(brain.pathways.list()) == 4


def test_without_the_driver_the_next_command_repairs_the_files(brain, clone):
    there = clone()
    for each in (brain, there):
        each.record("habit:a", ok=True)
    brain.history.sync()
    commit(there)
    git(there.path, "pull", "--no-rebase", check=False)
    assert "<<<<<<<" in (there.path / "weights/pathways.json").read_text()
    there.record("skill:other", ok=True)
    assert json.loads((there.path / "weights/pathways.json").read_text())["pathways"]["habit:a"]["fires"] == 3


def test_a_hand_edit_followed_by_a_pull(brain, clone):
    there = clone()
    there.record("habit:a", ok=True)
    there.history.sync()
    edit(brain, "habit:a", weight=0.77)
    commit(brain)
    git(brain.path, "pull", "--quiet", "--no-rebase", "--no-edit")
    assert (brain.pathways.get("habit:a").weight, brain.pathways.get("habit:a").fires) == (0.77, 2)


def test_a_hand_edit_and_a_deletion_committed_and_pulled_elsewhere(brain, clone):
    there = clone()
    there.record("habit:a", ok=True)
    edit(brain, "habit:a", weight=0.77)
    content = json.loads((brain.path / "weights/pathways.json").read_text())
    del content["pathways"]["skill:other"]
    (brain.path / "weights/pathways.json").write_text(json.dumps(content))
    commit(brain)
    git(brain.path, "push", "--quiet")
    sync(there, brain)
    assert [(each.id, each.weight) for each in there.pathways.list()] == [("habit:a", 0.77)]
    assert tracked(there) == tracked(brain)


def test_a_stale_file_restored_by_git_checkout(brain, clone):
    brain.pathways.adjust("habit:a", 0.6)
    brain.record("habit:newer", ok=True)
    before = tracked(brain)
    git(brain.path, "checkout", "weights/pathways.json")
    with pytest.warns(BrainWarning, match="put right"):
        brain.status()
    assert tracked(brain) == before


@pytest.mark.parametrize("first", ["prune", "outcome"])
def test_a_prune_that_races_new_outcomes(brain, clone, first):
    brain.pathways.adjust("habit:a", 0.1)
    for _ in range(3):
        brain.record("habit:a", ok=False)
    brain.history.sync()
    there = clone()
    for _ in range(5):  # Whoever has written more sorts later.
        (there if first == "prune" else brain).record("skill:other", ok=True)
    assert [change.type for change in brain.pathways.review().changes][:2] == ["weaken", "prune"]
    there.record("habit:a", ok=True)
    sync(brain, there)
    assert (brain.pathways.get("habit:a").state, brain.pathways.get("habit:a").fires) == ("active", 5)


@pytest.mark.parametrize("first", ["decay", "edit"])
def test_a_decay_that_races_a_persons_edit(brain, clone, clock, first):
    there = clone()
    clock.advance(days=8)
    for _ in range(5):
        (there if first == "decay" else brain).record("skill:other", ok=True)
    brain.pathways.review()
    assert brain.pathways.get("habit:a").weight == 0.28
    edit(there, "habit:a", weight=0.9)
    sync(brain, there)
    assert brain.pathways.get("habit:a").weight == there.pathways.get("habit:a").weight == 0.9


@pytest.mark.parametrize("attributes", [True, False])
def test_autocrlf(brain, clone, attributes):
    if not attributes:
        (brain.path / ".gitattributes").unlink()
        brain.history.sync()
    there = clone("windows", "--config", "core.autocrlf=true")
    assert (b"\r\n" in next(there.path.glob("mutations/*.jsonl")).read_bytes()) != attributes
    there.record("habit:a", ok=True)
    sync(there, brain)
    assert there.history.verify().ok
    assert (brain.pathways.get("habit:a").fires, brain.history.log(type="edit")) == (2, [])


def test_a_project_that_switches_stashes_and_resets_all_day_while_hooks_write(project, clock):
    git(project, "init", "--quiet", "--initial-branch=main")
    git(project, "commit", "--quiet", "--allow-empty", "--message", "Start")
    brain = Brain.init(project / ".brain")
    for turn in range(4):
        payload = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_use_id": f"call{turn}"}
        payload |= {"session_id": "s", "cwd": str(project), "tool_input": {"command": "make"}}
        with subprocess.Popen([BIN / "brain-hook", "claude-code"], stdin=subprocess.PIPE) as hook:
            hook.stdin.write(json.dumps(payload).encode())
            hook.stdin.close()
            brain.record("habit:a", ok=True)
            (project / "app.py").write_text(str(turn))
            for step in ("stash --include-untracked", f"switch -c b{turn}", "stash pop", "add --all"):
                git(project, *step.split())
            for step in ("commit -m Work", "switch main", "reset --hard", "clean -fdx"):
                git(project, *step.split())
    assert ".brain" not in git(project, "log", "--all", "--name-only")
    assert brain.pathways.get("habit:a").fires == 4
    assert "`make` worked 4 times" in brain.reflect().worked


def test_a_brain_in_the_project_never_commits_or_touches_the_index(project, cli):
    git(project, "init", "--quiet")
    assert "reset --hard" in cli("init", "--in-project").stderr
    cli("record", "habit:a", "true")
    cli("tick")
    assert "not a git repository of its own" in cli("sync", status=3).stderr
    assert git(project, "status", "--porcelain") == "?? .brain/\n"
    assert not (project / ".git/index").exists()


class Machine:
    """One of several clones, used carelessly."""

    EVENTS = tuple(
        {"id": f"e{n}", "ts": f"2026-03-01T0{n}:00:00Z", "kind": "command", "session": f"s{n}"}
        | {"command": "pyton x.py", "exit_code": 127, "output": "bash: pyton: command not found"}
        for n in range(3)
    )

    def __init__(self, brain, dice):
        self.brain, self.dice, self.recorded, self.branches = brain, dice, 0, 0

    def record(self):
        self.brain.record(self.dice.choice(["habit:a", "habit:bb", "skill:other"]), self.dice.random() < 0.5)
        self.recorded += 1

    def review(self):
        self.brain.pathways.review()

    def edit(self):
        edit(self.brain, "skill:other", weight=self.dice.randrange(20, 100) / 100)

    def learn(self):
        self.brain.observe(self.dice.sample(self.EVENTS, 2))
        assert self.brain.tick().errors == []

    def sync(self):
        self.brain.history.sync()

    def branch(self):
        """Work on a branch and on main, then bring them together in one of four ways."""
        self.branches += 1
        branch = f"b{self.branches}"
        for switch in (["-c", branch], ["main"]):
            self.brain.tick()
            self.git("switch", *switch)
            self.record()
        self.brain.tick()
        way = self.dice.choice(
            ["merge --no-edit {}", "merge --squash {}", "cherry-pick main..{}", "rebase {}"]
        )
        self.git(*way.format(branch).split())
        self.brain.tick()
        if self.dice.random() < 0.5:
            self.git("merge", "--no-edit", branch)  # The same lines once more.

    def git(self, *arguments):
        git(self.brain.path, *arguments)


@pytest.mark.parametrize("seed", [2])
def test_three_clones_converge(clone, seed):
    dice, elapsed = random.Random(seed), timedelta()
    machines = [
        Machine(clone(f"m{days}", clock=lambda days=days: START + elapsed + timedelta(days=days)), dice)
        for days in (-2, 0, 3)
    ]
    for action in dice.choices(
        ["record", "review", "edit", "learn", "sync", "branch"], [6, 2, 2, 2, 3, 2], k=45
    ):
        elapsed += timedelta(hours=dice.randrange(9))
        getattr(dice.choice(machines), action)()
    for machine in machines:
        machine.brain.observe(Machine.EVENTS)
        machine.brain.tick()
    brains = [machine.brain for machine in machines]
    sync(*brains)
    assert tracked(brains[0]) == tracked(brains[1]) == tracked(brains[2])
    assert all(brain.history.verify().ok for brain in brains)
    pathways = brains[0].pathways.list() + brains[0].pathways.list(finished=True)
    assert sum(each.fires for each in pathways if not each.lesson) == 2 + sum(m.recorded for m in machines)
    assert [lesson.failures for lesson in brains[0].lessons.list()] == [3]
