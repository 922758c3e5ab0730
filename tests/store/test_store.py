"""The log, and what survives crashes and tampering."""

import json
import random
import shutil
import signal
import subprocess
import sys
from hashlib import sha256

import filelock
import pytest
from conftest import tracked
from hypothesis import given
from hypothesis import strategies as st

from brain import Brain, BrainError

IDS = ["habit:alpha", "skill:beta", "instinct:gamma"]
ACTIONS = st.lists(
    st.tuples(
        st.sampled_from(["worked", "failed", "failed", "review", "adjust", "wait"]), st.sampled_from(IDS)
    ),
    min_size=1,
    max_size=25,
)


def log_file(brain):
    return next(brain.path.glob("mutations/*.jsonl"))


def state(brain):
    brain.status()
    return {
        name: text
        for name, text in tracked(brain).items()
        if name.startswith("weights/") and b'"rev"' in text
    }


def bare_brain(folder):
    (folder / "mutations").mkdir(parents=True)
    return Brain.open(folder)


def act(brain, clock, actions):
    for action, id in actions:
        if action == "review":
            brain.pathways.review()
        elif action == "wait":
            clock.advance(days=4)
        else:
            brain.record(id, action != "failed", action)
            if action == "adjust":
                brain.pathways.adjust(id, 0.9)


@given(actions=ACTIONS)
def test_replay_equals_the_files(tmp_path_factory, clock, actions):
    brain, replayed = (bare_brain(tmp_path_factory.mktemp("brain")) for _ in range(2))
    act(brain, clock, actions)
    shutil.copytree(brain.path / "mutations", replayed.path / "mutations", dirs_exist_ok=True)
    assert state(replayed) == state(brain)


@given(histories=st.lists(ACTIONS, min_size=2, max_size=3), seed=st.integers(0, 1000))
@pytest.mark.slow
def test_logs_merged_in_any_order_with_repeats_give_one_state(tmp_path_factory, clock, histories, seed):
    lines, shuffler, states = [], random.Random(seed), []
    for actions in histories:
        act(writer := bare_brain(tmp_path_factory.mktemp("writer")), clock, actions)
        lines += [
            line for log in writer.path.glob("mutations/*") for line in log.read_bytes().splitlines(True)
        ]
    for _ in range(2):
        merged = bare_brain(tmp_path_factory.mktemp("merged"))
        for line in shuffler.sample(lines + lines[::3], k=len(lines + lines[::3])):
            with (merged.path / f"mutations/2026-03-02.w{shuffler.randrange(3)}.jsonl").open("ab") as log:
                log.write(line)
            if shuffler.random() < 0.05:
                merged.status()
        states.append(state(merged))
    recorded = sum(action not in ("review", "wait") for actions in histories for action, _ in actions)
    assert states[0] == states[1]
    assert (
        sum(each.fires for pruned in (True, False) for each in merged.pathways.list(finished=pruned))
        == recorded
    )


def test_a_line_hashes_its_own_bytes_and_names_the_one_before(brain):
    brain.record("habit:a", ok=True)
    first, second = log_file(brain).read_bytes().splitlines()
    assert json.loads(first)["id"] == sha256(first.split(b",", 1)[1]).hexdigest()[:16]
    assert (json.loads(first)["prev"], json.loads(second)["prev"]) == (None, json.loads(first)["id"])


@pytest.mark.slow
def test_200_records_from_16_processes_all_count(brain):
    script = "import brain, sys\nfor _ in range(int(sys.argv[1])): brain.Brain.open().record('habit:a', True)"
    writers = [subprocess.Popen([sys.executable, "-c", script, str(12 + n % 2)]) for n in range(16)]
    assert [writer.wait() for writer in writers] == [0] * 16
    assert brain.pathways.get("habit:a").fires == 200
    assert brain.history.verify().ok


def test_kill_9_at_any_point_loses_no_acknowledged_outcome(brain):
    script = "from brain import Brain\nwhile True: Brain.open().record('habit:a', True); print(flush=True)"
    acknowledged, rounds = 0, 8
    for round in range(rounds):
        with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as writer:
            acknowledged += len(writer.stdout.readline())
            with pytest.raises(subprocess.TimeoutExpired):
                writer.wait(0.003 * round)
            writer.send_signal(signal.SIGKILL)
            acknowledged += len(writer.stdout.read())
        assert brain.history.verify().ok
    assert acknowledged <= brain.pathways.get("habit:a").fires <= acknowledged + rounds


def test_a_log_cut_anywhere_counts_whole_batches_only(brain, tmp_path):
    brain.record("habit:a", ok=True)
    whole = log_file(brain).read_bytes()
    for cut in [*range(1, len(whole) - 1, 61), whole.index(b"\n") + 1]:
        crashed = bare_brain(tmp_path / str(cut))
        (crashed.path / "mutations" / log_file(brain).name).write_bytes(whole[:cut])
        assert crashed.pathways.list() == []


def test_the_append_after_a_torn_line_starts_a_new_one(brain):
    brain.record("habit:a", ok=True)
    with log_file(brain).open("ab") as log:
        log.write(b'{"id":"12')
    assert brain.record("habit:a", ok=True).fires == 2
    verdict = brain.history.verify()
    assert verdict.ok
    assert "line 3: torn" in verdict.warnings[0]


def test_tampering_fails_verify_and_leaves_the_files(brain, cli):
    brain.record("habit:a", ok=False, note="It broke")
    log_file(brain).write_text(log_file(brain).read_text().replace("It broke", "It shone"))
    before = tracked(brain)
    assert "line 2: does not match its hash" in cli("verify", status=1).stdout
    assert tracked(brain) == before


def test_a_removed_line_warns(brain, cli):
    for _ in range(3):
        brain.record("habit:a", ok=True)
    lines = log_file(brain).read_bytes().splitlines(True)
    log_file(brain).write_bytes(b"".join(lines[:2] + lines[3:]))
    assert "the entry before it is missing" in cli("verify").stderr


def test_a_newer_format_is_refused_and_untouched(brain, cli):
    brain.record("habit:a", ok=True)
    (brain.path / "mutations/2027-01-01.future.jsonl").write_text('{"id":"ab","v":2,"shape":"new"}\n')
    before = tracked(brain)
    for command in (["status"], ["record", "habit:a", "true"], ["tick"], ["init"], ["rebuild"]):
        assert "Upgrade plainbrain" in cli(*command, status=3).stderr
    assert tracked(brain) == before


@pytest.mark.parametrize(
    "damage", [shutil.rmtree, lambda local: (local / "index.sqlite").write_text("junk" * 99)]
)
def test_local_is_throwaway(project, cli, damage):
    cli.process("init")
    cli.process("record", "habit:a", "true")
    damage(project / ".brain/local")
    assert cli.json("record", "habit:a", "true")["fires"] == 2


def test_a_held_lock_gives_a_clear_error_and_still_lets_people_read(brain, cli):
    (brain.path / "config.yaml").write_text("store:\n  lock_seconds: 0.05\n")
    brain.record("habit:a", ok=True)
    with filelock.FileLock(brain.path / "local/lock"):
        assert "has held the lock" in cli.process("record", "habit:a", "true", status=3).stderr
        assert cli.json("status")["pathways"][0]["successes"] == 1


def test_secrets_and_the_home_folder_reach_no_file(brain, home):
    key = "sk-" + "a1B2" * 8
    brain.record("habit:a", ok=False, note=f"used {key} in {home}/x")
    brain.observe([{"kind": "command", "command": f"curl -H 'Authorization: Bearer {key}'", "extra": [key]}])
    brain.tick()
    assert brain.pathways.get("habit:a").notes == "used [masked] in ~/x"
    assert not [
        path for path in brain.path.rglob("*") if path.is_file() and key.encode() in path.read_bytes()
    ]


def test_a_copied_folder_is_a_new_writer_and_merges_back(brain, tmp_path):
    brain.record("habit:a", ok=True)
    copy = Brain.open(shutil.copytree(brain.path, tmp_path / "copy"))
    copy.record("habit:a", ok=True)
    brain.record("habit:a", ok=False)
    (new,) = {log.name for log in copy.path.glob("mutations/*.jsonl")} - {log_file(brain).name}
    shutil.copy(copy.path / "mutations" / new, brain.path / "mutations")
    assert brain.pathways.get("habit:a").fires == 3


def test_the_past_cannot_be_written(brain, clock):
    with pytest.raises(BrainError, match="read-only"):
        brain.as_of(clock.now).record("habit:a", ok=True)
    with pytest.raises(BrainError, match="read-only"):
        brain.as_of(clock.now).observe([{"kind": "note", "text": "Too late"}])


def test_a_deleted_log_file_stops_everything_until_it_is_restored_or_given_up(brain, cli):
    brain.record("habit:a", ok=True, note="Kept")
    log_file(brain).unlink()
    before = tracked(brain)
    assert "Restore it" in cli("tick", status=3).stderr
    cli("verify", status=1)
    assert tracked(brain) == before
    cli("rebuild")
    assert brain.pathways.get("habit:a").notes == "Kept"


@pytest.mark.parametrize("name", ["weights", "weights/pathways.json", "mutations"])
def test_a_link_out_of_the_brain_is_refused(brain, cli, tmp_path, name):
    outside = shutil.move(brain.path / name, tmp_path / "outside")
    (brain.path / name).symlink_to(outside)
    assert "is a link" in cli("verify", status=(1, 3)).output
    shutil.rmtree(brain.path / "local")  # As in a fresh clone.
    assert "is a link" in cli("record", "habit:a", "true", status=3).stderr
