"""What mistakes and repeated rules cost, and how `status` and `lessons` show it."""

import json
import shutil
import subprocess
from datetime import timedelta

import pytest
from conftest import START

from brain import Brain

NO_PYTHON = {"exit_code": 127, "output": "zsh: command not found: python"}
NO_PIP = {"exit_code": 127, "output": "zsh: command not found: pip"}


def at(seconds, session="a", **fields):
    return {"ts": (START + timedelta(seconds=seconds)).isoformat(), "session": session} | fields


def ran(seconds, command, session="a", **fields):
    return at(seconds, session, kind="command", command=command, exit_code=0) | fields


def said(seconds, text, session):
    return at(seconds, session, kind="message", speaker="user", text=text)


@pytest.fixture
def learn(brain, clock):
    clock.advance(days=1)

    def learn(*events):
        brain.observe(events)
        assert brain.tick().errors == []
        return [str(lesson.cost) for lesson in brain.lessons.list()]

    return learn


def test_a_cost_runs_from_the_failure_to_the_call_that_did_its_job(learn):
    assert learn(
        ran(0, "python app.py", new_tokens=20_000, **NO_PYTHON),
        ran(5, "ls", "another session", new_tokens=7),
        ran(6, "ls", agent="a subagent", new_tokens=7),
        ran(10, "which -a python python3", new_tokens=300),
        ran(25, "python3 app.py", new_tokens=200),
        ran(50, "git status", new_tokens=9_000),
    ) == ["25 s, 2 calls, 500 tokens"]


@pytest.mark.parametrize(
    ("then", "cost"),
    [
        ([], "2 s, 1 call"),
        ([ran(9, "ls"), ran(20, "git status")], "9 s, 1 call"),
        ([ran(1800, "ls")], "2 s, 1 call"),
        ([ran(1800, "python3 app.py")], "1 min, 1 call"),
        ([said(5, "Stop.", "a"), ran(40, "ls"), ran(50, "python3 app.py")], "2 s, 1 call"),
    ],
)
def test_other_work_and_a_persons_time_are_no_part_of_it(learn, then, cost):
    assert learn(ran(0, "python app.py", duration_ms=2000, **NO_PYTHON), *then) == [cost]


def test_no_call_counts_for_two_lessons_and_time_ranks_them(learn, brain, cli):
    costs = learn(
        ran(0, "python app.py", **NO_PYTHON),
        ran(5, "pip install flask", **NO_PIP),
        ran(55, "python3 app.py"),
        ran(0, "python app.py", "b", **NO_PYTHON),
        ran(5, "python3 app.py", "b"),
    )

    assert costs == ["50 s, 1 call", "10 s, 2 calls"]
    assert "3 failures cost 1 min, 3 calls; the host gave no tokens" in cli("status").stdout
    assert "cost 10 s, 2 calls; 2 failures in 2 sessions" in cli("lessons").stdout
    pip, python = brain.lessons.list()
    brain.lessons.merge(pip.id, python.id)
    assert learn() == ["1 min, 3 calls"]


def test_the_transcript_completes_what_the_hook_saw_and_the_cost_outlives_both(learn, brain, clock, project):
    def line(seconds, role, content, **message):
        when = at(seconds)["ts"]
        record = {"type": role, "sessionId": "a", "timestamp": when}
        return json.dumps(record | {"message": {"content": [content], **message}}) + "\n"

    def call(seconds, id, command, output):
        usage = {"input_tokens": 3, "cache_creation_input_tokens": 400, "cache_read_input_tokens": 50_000}
        use = {"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": bool(output)}
        return (
            line(seconds, "assistant", {"type": "thinking"}, id=id, usage=usage | {"output_tokens": 1})
            + line(seconds, "assistant", use, id=id, usage=usage | {"output_tokens": 97})
            + line(seconds + 1, "user", result)
        )

    assert learn(ran(0, "python app.py", id="a:1", **NO_PYTHON)) == ["1 call"]
    failure = call(0, "1", "python app.py", f"Exit code 127\n{NO_PYTHON['output']}")
    (project / "a.jsonl").write_text(failure + call(8, "2", "python3 app.py", ""))
    brain.import_history(project / "a.jsonl")
    assert learn() == ["8 s, 1 call, 500 tokens"]
    for _ in range(5):
        clock.advance(days=10)
        learn(ran(0, "ls", ts=clock().isoformat()))
    assert brain.lessons.failures(brain.lessons.list()[0].id) == []
    assert learn() == ["8 s, 1 call, 500 tokens"]


def test_a_failure_from_another_machine_counts_as_at_least_one_call(learn, brain):
    learn(ran(0, "python app.py", **NO_PYTHON), ran(5, "ls"), ran(9, "python3 app.py"))
    shutil.rmtree(brain.path / "local")

    assert str(Brain.open(brain.path).lessons.list()[0].cost) == "at least 1 call"


def test_a_rule_costs_the_turns_in_which_the_agent_was_sent_back_for_it(learn, brain, cli, clock):
    rule = "Run the linter before you push."
    for session in "abc":
        learn(
            ran(0, "git push", session),
            said(60, rule, session),
            ran(70, "make lint", session, new_tokens=100),
            ran(90, "git push", session, new_tokens=50),
            said(200, "Thanks.", session),
            ran(210, "ls", session),
        )
    task = f"The basket shows the wrong total whenever a coupon has run out, so find the cause. {rule}"
    learn(ran(500, "ls", "d"), said(560, task, "d"), ran(570, "make test", "d"))

    [recurring] = brain.status().recurring
    assert (recurring.times, str(recurring.cost)) == (4, "1 min, 4 calls, 300 tokens")
    assert "Having to repeat it cost 1 min, 4 calls" in cli("guidelines", "show", recurring.id).stdout
    assert "said 4×" in cli("status").stdout
    assert "4 times" in brain.inbox.get(recurring.id).evidence[0]
    brain.inbox.approve(recurring.id)
    assert brain.status().recurring == []
    learn(said(90_000, rule, "e"))
    assert [each.times for each in brain.status().recurring] == [5]


def test_no_saving_is_claimed_until_the_agent_is_told_and_briefings_have_a_cost(learn, brain, cli):
    learn(ran(0, "python app.py", **NO_PYTHON), ran(0, "python app.py", "b", **NO_PYTHON))

    assert "never told" in cli("status").stdout
    assert "costs, not savings" in cli("lessons").stdout
    assert "since" not in cli("lessons").stdout
    tokens = len(brain.context().text + brain.context().text) // 4
    assert f"2 given cost about {tokens} tokens" in cli("status").stdout
    assert "never told" not in cli("status").stdout


def test_what_has_stopped_recurring_leaves_the_screen(learn, brain, clock):
    learn(ran(0, "python app.py", **NO_PYTHON), ran(0, "python app.py", "b", **NO_PYTHON))
    clock.advance(days=40)

    assert len(brain.status().recurring) == 1  # The project has only been at rest.
    learn(ran(0, "ls", ts=clock().isoformat()))
    assert brain.status().recurring == []


def test_status_fits_a_screen_and_lists_no_pathway_that_mirrors_a_lesson(learn, brain, cli):
    for number in range(12):
        missing = {"exit_code": 127, "output": f"zsh: command not found: tool{number}"}
        brain.observe(ran(number, f"tool{number} build", session, **missing) for session in "ab")
        brain.record(f"habit:{chr(97 + number) * 6}", True, "A long note. " * 30)
    learn()

    screen, everything = cli("status").stdout, cli("status", "--all").stdout
    assert len(screen.splitlines()) == 23
    assert max(map(len, screen.splitlines()[1:])) <= 120
    assert "still recurring (5 of 12)" in screen
    assert ("habit:tool" in screen, everything.count("habit:tool")) == (False, 12)
    assert [each["id"] for each in cli.json("status")["recurring"]] == [e["id"] for e in cli.json("lessons")]


def test_status_says_whether_hooks_are_at_work(brain, cli, project, clock):
    assert "none has fired here" in cli("status").stdout
    cli("install", "claude-code", "--yes")
    assert "claude-code never fired here: brain doctor" in cli("status").stdout
    payload = {"hook_event_name": "SessionStart", "session_id": "a", "cwd": str(project)}
    subprocess.run(["brain-hook", "claude-code"], input=json.dumps(payload).encode(), capture_output=True)
    clock.advance(hours=2)
    assert "claude-code fired 2h ago\n" in cli("status").stdout
    assert "1 given cost" in cli("status").stdout
