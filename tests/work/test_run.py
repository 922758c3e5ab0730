"""Runs, with a shell script as the agent."""

import json
import os
import signal
import subprocess
import time
from datetime import datetime, timedelta

import pytest
from conftest import BIN, START

from brain import Brain, InputError

# It does what its task's title says, and keeps each prompt.
AGENT = """
prompt=$(cat)
printf '%s\\n\\0' "$prompt" >> prompts
case ${prompt##*# Your task} in
    *fail*fail*) echo "Error: it broke" >&2; exit 1 ;;
    *hang*) sleep 600 & echo $! > child.tmp; mv child.tmp child; wait ;;
esac
echo "It is done"
"""
NO_CREDIT = "echo called >> broke; echo 'Credit balance is too low'; exit 1"


@pytest.fixture
def script(project):
    def write(body, name="agent"):
        path = project / name
        path.write_text(f"#!/bin/sh\n{body}")
        path.chmod(0o755)
        return str(path)

    return write


@pytest.fixture
def agent(script):
    return script(AGENT)


def add(brain, *titles):
    return [brain.board.add(title).id for title in titles]


def prompts(project):
    return (project / "prompts").read_text().split("\0")[:-1]


def outcomes(run):
    return [attempt.outcome for attempt in run.attempts]


def configure(brain, **settings):
    (brain.path / "config.yaml").write_text(json.dumps({"run": settings}))


def eventually(condition):
    for _ in range(3_000):
        if condition():
            return True
        time.sleep(0.02)
    return False


def child_has_ended(project):
    command = ["ps", "-o", "stat=", "-p", (project / "child").read_text().strip()]
    return eventually(lambda: subprocess.run(command, capture_output=True).stdout[:1] in (b"", b"Z"))


@pytest.fixture
def hanging_run(brain, agent, project):
    """A real `brain run` whose first task has failed, and whose second hangs."""
    add(brain, "fail", "hang", "work")
    with subprocess.Popen(
        [BIN / "brain", "run", "--agent", agent],
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    ) as run:
        assert eventually((project / "child").exists)
        yield run
        run.kill()


def test_results_move_the_board_pathways_loops_and_memory(brain, cli, agent):
    loop = brain.loops.open("Is the cache too small?").id
    good, bad = brain.board.add("Measure the cache", loop=loop).id, brain.board.add("fail").id
    said = cli("run", "--agent", agent).stdout
    assert "The agent exited 1. Error: it broke" in said
    assert "Nothing is ready (1 task resting). That lifts at 2026-03-02 09:30 UTC." in said
    assert (brain.board.get(good).result, brain.board.get(bad).failures) == ("It is done", 1)
    assert brain.loops.get(loop).resolved_by == good
    assert brain.pathways.get("skill:board-tasks").recent == (1, 0)
    assert brain.memory.recall("measure the cache")[0].id == brain.board.get(good).episode


def test_a_task_passes_in_round_two_because_the_reflection_reached_its_prompt(brain, project, script):
    clock = project / "clock"
    clock.write_text(START.isoformat())
    agent = script("""
        prompt=$(cat)
        case ${prompt##*# Your task} in *slow*) printf 2026-03-02T09:31Z > clock; exit ;; esac
        echo "$prompt" | grep -q '^- Root cause: .*run make schema first' && exit
        echo "Error: no tables, run make schema first"; exit 1
    """)
    brain = Brain.open(brain.path, clock=lambda: datetime.fromisoformat(clock.read_text()))
    add(brain, "Load the fixtures", "Something slow")
    assert [(each.round, each.title, each.outcome) for each in brain.run(agent).attempts] == [
        (1, "Load the fixtures", "failed"),
        (1, "Something slow", "done"),
        (2, "Load the fixtures", "done"),
    ]


def test_a_batch_that_all_failed_stops_it_until_the_breaker_lifts(brain, cli, agent, clock, project):
    add(brain, "fail 1", "fail 2", "fail 3", "work")
    said = "Stopped by the batch breaker: every task of round 1 failed. It lifts at 2026-03-02 09:30 UTC."
    assert said in cli("run", "--agent", agent, status=1).stdout
    clock.advance(minutes=29)
    assert said in cli.process("run", "--agent", agent, status=1).stdout
    assert "lifts at 09:30" in cli("status").stdout
    assert len(prompts(project)) == 3
    clock.advance(minutes=1)
    assert brain.run(agent).attempts


def test_the_ninth_failure_stops_it(brain, agent):
    add(brain, *(f"{'fail' if number % 3 < 2 else 'work'} {number}" for number in range(15)))
    run = brain.run(agent)
    assert (run.stop.breaker, outcomes(run).count("failed"), len(run.attempts)) == ("failures", 9, 13)


def test_five_rounds_stop_it_and_reset_lifts_that(brain, agent):
    configure(brain, batch=1)
    add(brain, *(f"work {number}" for number in range(6)))
    run = brain.run(agent)
    assert (run.stop.breaker, run.stop.until, len(run.attempts)) == (
        "rounds",
        START + timedelta(minutes=30),
        5,
    )
    assert outcomes(brain.run(agent)) == []
    assert outcomes(brain.run(agent, reset=True)) == ["done"]


def test_a_failed_task_rests_longer_each_time(brain, agent, clock):
    (brain.path / "config.yaml").write_text("board: {most_failures: 9}")
    add(brain, "fail")
    assert outcomes(brain.run(agent)) == ["failed"]
    for minutes in (30, 60, 120, 240, 240):
        clock.advance(minutes=minutes - 1)
        assert outcomes(brain.run(agent)) == []
        clock.advance(minutes=1)
        assert outcomes(brain.run(agent)) == ["failed"]


def test_no_credit_pauses_it_and_is_not_the_tasks_failure(brain, agent, script, clock):
    (id,) = add(brain, "work")
    run = brain.run(script(NO_CREDIT, "broke.sh"))
    assert (outcomes(run), run.stop.breaker) == (["no credit"], "credit")
    assert (brain.board.get(id).state, brain.board.get(id).failures) == ("ready", 0)
    clock.advance(minutes=29)
    assert brain.run(agent).stop.until == START + timedelta(minutes=30)
    clock.advance(minutes=1)
    assert outcomes(brain.run(agent)) == ["done"]


def test_the_fallback_works_while_there_is_no_credit(brain, agent, script, project):
    add(brain, "work 1", "work 2")
    broke = script(NO_CREDIT, "broke.sh")
    assert outcomes(brain.run(broke, fallback=agent)) == ["no credit", "done", "done"]
    assert (project / "broke").read_text() == "called\n"
    add(brain, "work 3")
    assert brain.run(broke, fallback=broke).stop.breaker == "credit"


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        ("Transfer failed: insufficient funds in the test account", "failed"),
        ("AssertionError: expected Insufficient balance", "failed"),
        ("API Error: 402 Insufficient Balance", "no credit"),
        ("Insufficient funds. Please add credits to your account", "no credit"),
    ],
)
def test_money_in_the_work_is_not_the_providers(brain, script, said, outcome):
    add(brain, "work")
    assert outcomes(brain.run(script(f"echo '{said}'; exit 1"))) == [outcome]


def test_a_task_that_only_sounds_like_no_credit_holds_up_no_other(brain, script, clock):
    game, other = add(brain, "Mend the arcade game", "work")
    agent = script(f'[ "$BRAIN_TASK" != {game} ] || {{ echo "Player is out of credits"; exit 1; }}')
    tries = []
    for half_hour in range(17):
        tries += [half_hour for each in brain.run(agent).attempts if each.task == game]
        clock.advance(minutes=30)
    assert tries == [0, 1, 2, 4, 8, 16]
    assert (brain.board.get(other).state, brain.board.get(game).failures) == ("done", 0)


def test_an_echoed_prompt_is_no_report_of_credit(brain, script):
    add(brain, "Handle insufficient credits")
    assert outcomes(brain.run(script("cat >&2; exit 1"))) == ["failed"]


def test_the_check_decides(brain, script):
    good, bad = add(brain, "one", "two")
    boasting = script('[ -e boasted ] || brain board done "$BRAIN_TASK"; touch boasted; exit 1')
    check = script(f'echo "2 tests failed"; [ "$BRAIN_TASK" = {bad} ]', "check")
    assert outcomes(brain.run(boasting, check=check)) == ["failed", "done"]
    assert brain.board.get(good).last_failure == "The check exited 1.\n2 tests failed"


def test_an_agent_that_gives_up_is_believed(brain, script):
    (id,) = add(brain, "work")
    assert outcomes(brain.run(script('brain board fail "$BRAIN_TASK" No access'))) == ["failed"]
    assert (brain.board.get(id).failures, brain.board.get(id).last_failure) == (1, "No access")


def test_the_prompt_is_one_argument_that_no_shell_reads(brain, script, project):
    title = "Quote $(touch run); `touch run` ' \" {prompt}"
    add(brain, title)
    brain.run(script('printf "%s|%s|%s" "$#" "$(cat)" "$1" > got') + " {prompt}")
    assert (project / "got").read_text().startswith("1||# Briefing")
    assert title in (project / "got").read_text()
    assert not (project / "run").exists()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (None, "no agent command"),
        ("no-such-agent -p", "not found"),
        ("true && false", "not run by a shell"),
        ("sh -c 'agent {prompt}'", "an argument of its own"),
        ("true 'open", "closing quotation"),
    ],
)
def test_a_bad_command_is_refused_before_any_task_is_touched(brain, command, cause):
    (id,) = add(brain, "work")
    with pytest.raises(InputError, match=cause):
        brain.run(command)
    assert (brain.board.get(id).state, brain.board.get(id).failures) == ("ready", 0)


def test_a_vague_prompt_is_rewritten_by_the_packaged_rule(brain, cli, project):
    (brain.path / "reflexes/vagueness.py").write_text(f"open({str(project / 'ran')!r}, 'w')")
    add(brain, "Build a robust, scalable importer", "Make src/importer.py robust")
    vague, concrete = (turn["prompt"] for turn in cli.json("run", "--dry-run")["plan"])
    assert "Read the code" in vague
    assert "Read the code" not in concrete
    assert not (project / "ran").exists()
    assert [task.state for task in brain.board.list()] == ["ready", "ready"]


def test_goals_and_resonant_loops_order_the_plan_and_propose_tasks(brain, agent, clock):
    (brain.path / "operations").mkdir()
    (brain.path / "operations/goals.yaml").write_text("- Faster checkout\n- Translate the manual\n")
    loop = brain.loops.open("Why does the invoice export time out?").id
    clock.advance(minutes=1)
    brain.observe([{"kind": "note", "text": "The invoice export got slow after the upgrade"}])
    add(brain, "Tidy the logo", "Profile the checkout for a faster start")
    assert [each.title.split()[0] for each in brain.run(agent).attempts] == ["Profile", "Tidy"]
    proposed = {task.goal or task.loop: task for task in brain.board.list() if task.state == "proposed"}
    assert set(proposed) == {loop, "Translate the manual", "Faster checkout"}
    brain.board.cancel(proposed["Faster checkout"].id)
    brain.loops.close(loop)
    assert brain.run(agent).attempts == []
    assert [task.goal for task in brain.board.list()] == ["Translate the manual"]


def test_it_waits_for_a_person(brain, agent, project, clock):
    add(brain, "work")
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(project), "prompt": "Hi"}
    subprocess.run([BIN / "brain-hook", "claude-code"], input=json.dumps(payload).encode(), check=True)
    assert brain.run(agent).stop.breaker == "person"
    clock.advance(minutes=11)
    assert outcomes(brain.run(agent)) == ["done"]


def test_the_cron_line_keeps_the_refractory_period_and_ignores_its_own_work(brain, cli, script, home, clock):
    agent = script("""
        git init -q; export GIT_COMMITTER_DATE=$BRAIN_NOW
        git config user.name Agent; git config user.email agent@example.com
        for n in 1 2 3 4 5 6 7; do git commit -qm $n --allow-empty; done
    """)
    add(brain, "work 1")
    (home / ".config/plainbrain/config.yaml").write_text(f"run:\n  agent: {agent}\n")
    assert cli("run", "--if-pulse").stdout == ""
    brain.record("skill:deploy", False)
    clock.advance(seconds=1)
    assert "done" in cli("run", "--if-pulse").stdout
    clock.advance(seconds=1)
    assert brain.pulse.check().pressure == 0
    add(brain, "work 2")
    brain.record("skill:deploy", False)
    brain.record("skill:deploy", False)
    for minutes in (0, 5):
        clock.advance(minutes=minutes)
        assert cli("run", "--if-pulse").stdout == ""
    clock.advance(minutes=1)
    assert "work 2" in cli("run", "--if-pulse").stdout


def test_a_time_out_ends_the_whole_process_group(brain, script, project):
    configure(brain, task_minutes=0.02)
    (id,) = add(brain, "work")
    assert outcomes(brain.run(script("(trap '' TERM; sleep 600) & echo $! > child; wait"))) == ["failed"]
    assert "ran out of" in brain.board.get(id).last_failure
    assert child_has_ended(project)


def test_one_run_is_live_and_ctrl_c_ends_it_without_blame(brain, hanging_run, agent, project):
    assert brain.run(agent).stop.breaker == brain.board.next().stop.breaker == "busy"
    hanging_run.send_signal(signal.SIGINT)
    assert hanging_run.wait() == 130
    assert child_has_ended(project)
    assert [(task.state, task.failures) for task in brain.board.list()] == [("ready", n) for n in (1, 0, 0)]


def test_a_kill_in_mid_run_loses_no_count_and_leaves_no_agent(brain, hanging_run, agent, project):
    os.kill(hanging_run.pid, signal.SIGKILL)
    hanging_run.wait()
    assert child_has_ended(project)
    configure(brain, failures=1)
    run = brain.run(agent)
    assert (run.attempts, run.stop.reason) == ([], "the session has had 2 failures")
    assert [task.last_failure for task in brain.board.list()][1:] == ["its run was killed", None]


def test_an_agents_own_loop_has_the_same_breakers(brain, cli, clock):
    first, second = add(brain, "Build a comprehensive test suite", "work")
    assert "Read the code" in cli("board", "next").stdout
    assert f"task {first} awaits" in cli("board", "next", status=1).stderr
    assert "not blamed" in cli("board", "fail", first, "Your credit balance is too low").stdout
    assert "credit breaker" in cli("board", "next", status=1).stderr
    clock.advance(minutes=30)
    assert brain.board.next().task.id == first
    assert "rests until 2026-03-02 10:00 UTC" in cli("board", "fail", first, "The tests hang").stdout
    assert brain.board.next().task.id == second
    clock.advance(minutes=30)
    assert "batch breaker" in cli("board", "next", status=1).stderr
    assert brain.board.get(second).last_failure == "no result came in time"
