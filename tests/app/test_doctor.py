"""`brain doctor`: each problem comes with its cure."""

import pytest
from test_hook import Session

from brain._senses.hook import sessions

SETTINGS = ".claude/settings.local.json"


def problems(brain):
    return {
        finding.subject: f"{finding.text} {finding.cure}"
        for finding in brain.hosts.doctor()
        if not finding.ok
    }


def test_it_follows_an_install_through_to_the_first_firing(brain, project, cli, clock):
    assert "brain install HOST" in cli("doctor").stdout
    brain.hosts.install("codex")
    assert "/hooks" in problems(brain)["codex"]

    Session(project, "codex").fire("PreToolUse")
    clock.advance(hours=2)

    lines = [line.split() for line in cli("doctor").stdout.splitlines()]
    assert ["PreToolUse", "2h", "ago"] in lines
    assert ["SessionStart", "never"] in lines


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("/brain-hook", "/moved/brain-hook", "which is gone"),
        ("brain-hook", "other", "the hooks are gone"),
        ('"Stop"', '"Halt"', "no hook for Stop"),
        ("[", "(", "line 3"),
    ],
)
def test_damaged_hooks_are_named(brain, project, old, new, said):
    brain.hosts.install("claude-code")
    (project / SETTINGS).write_text((project / SETTINGS).read_text().replace(old, new))
    assert said in problems(brain)["claude-code"]


def test_hook_errors_count_for_a_day_and_their_log_stays_small(brain, clock):
    for number in range(300):
        sessions.log_error(str(brain.path), "codex Stop", OSError(f"disk full {number} " + "x" * 300))
    assert "disk full 299" in problems(brain)["errors"]
    assert (brain.path / sessions.ERROR_LOG).stat().st_size < 33_000
    clock.advance(days=2)
    assert problems(brain) == {}


def test_activity_that_no_tick_has_read_is_a_problem(brain, clock):
    brain.observe([{"kind": "note", "text": "Deployed"}])
    clock.advance(days=2)
    assert "brain tick" in problems(brain)["tick"]
    brain.tick()
    assert problems(brain) == {}


def test_an_altered_log_is_a_problem(brain):
    brain.record("habit:read-first", True, "as written")
    [log] = brain.path.glob("mutations/*.jsonl")
    log.write_text(log.read_text().replace("as written", "tampered"))
    assert "brain verify" in problems(brain)["brain"]


def test_a_paused_judge_is_a_problem_until_its_pause_ends(brain, cli, home, clock):
    config = home / ".config/plainbrain/config.yaml"
    config.parent.mkdir(parents=True)
    config.write_text("judge:\n  command: no-such-judge\n")
    brain.observe(
        [{"kind": "command", "command": "pyton x", "ok": False, "output": "pyton: command not found"}]
    )
    cli("tick")
    assert "cannot start no-such-judge" in problems(brain)["judge"]
    clock.advance(hours=1)
    assert "judge" not in problems(brain)


def test_a_user_config_that_cannot_be_read_is_named(brain, home):
    (home / ".config/plainbrain").mkdir(parents=True, exist_ok=True)
    (home / ".config/plainbrain/config.yaml").write_text("judge:\n\turl: x\n")
    [problem] = [each for each in brain.hosts.doctor() if not each.ok]
    assert "config.yaml cannot be read: line 2" in problem.text
