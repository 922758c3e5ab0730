"""`brain-hook`, as a host runs it: a process, a payload and an answer."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BIN, git
from filelock import FileLock

from brain._senses.hook import sessions

CAPTURED = Path(__file__).parents[1] / "captured"
MISTAKE, FIX = "git log --onelin", "git log --oneline"
ERROR = "error: unknown option `onelin'"


def run_hook(*arguments, payload=b"", env=None):
    done = subprocess.run(
        [BIN / "brain-hook", *arguments], input=payload, capture_output=True, env=os.environ | (env or {})
    )
    assert done.returncode == 0
    return done


class Session:
    def __init__(self, project, host="claude-code", id="s1"):
        self.host, self.calls = host, 0
        self.fields = {"session_id": id, "cwd": str(project)}

    def fire(self, event, env=None, **fields):
        payload = {**self.fields, "hook_event_name": event, **fields}
        done = run_hook(self.host, payload=json.dumps(payload).encode(), env=env)
        assert done.stderr == b""
        return json.loads(done.stdout or "{}")

    def told(self, event, **fields):
        return self.fire(event, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")

    def call(self, command, **fields):
        self.calls += 1
        tool = "run_shell_command" if self.host == "gemini" else "Bash"
        return {
            "tool_name": tool,
            "tool_input": {"command": command},
            "tool_use_id": f"c{self.calls}",
            **fields,
        }


@pytest.fixture
def session(brain, project):
    yield Session(project)
    assert sessions.errors(str(brain.path)) == []


@pytest.fixture
def lesson(brain):
    lesson = brain.lessons.add(
        "Force-pushing wipes review comments.", fix="git push", triggers=["git push --force"]
    )
    brain.tick()
    return lesson


def activity(brain, kind):
    brain._brain.expire()
    return brain._brain.activity.select(kinds=[kind])


def test_a_failure_and_its_fix_reach_the_next_session(brain, project, session, clock):
    assert session.fire("PostToolUseFailure", **session.call(MISTAKE, error=f"Exit code 129\n{ERROR}")) == {}
    clock.advance(seconds=5)
    assert session.fire("PostToolUse", **session.call(FIX, tool_response={"stdout": "a1 First"})) == {}
    assert session.fire("SessionEnd") == {}
    assert git(brain.path, "status", "--porcelain") == ""

    later = Session(project, id="s2")
    assert FIX in later.told("SessionStart", source="startup")
    assert FIX in later.told("PostToolUseFailure", **later.call(MISTAKE, error=f"Exit code 129\n{ERROR}"))


@pytest.mark.parametrize("last_heard", ["call", "turn", "nothing"])
def test_what_a_crashed_session_learned_reaches_the_next_briefing(
    brain, project, session, clock, home, last_heard
):
    brain.tick()
    calls = [(MISTAKE, f"Exit code 129\n{ERROR}"), (FIX, "")]
    if last_heard == "call":
        session.fire("PostToolUseFailure", **session.call(MISTAKE, error=calls[0][1]))
        clock.advance(seconds=5)
        session.fire("PostToolUse", **session.call(FIX, tool_response={"stdout": "a1 First"}))
    else:
        slug = "".join(c if c.isalnum() else "-" for c in str(project))
        folder = home / (f".claude/projects/{slug}" if last_heard == "nothing" else "elsewhere")
        write_transcript(folder / "s1.jsonl", project, clock, calls)
        if last_heard == "turn":
            session.fire("Stop", transcript_path=str(folder / "s1.jsonl"))

    assert FIX in Session(project, id="s2").told("SessionStart", source="startup")


def write_transcript(path, project, clock, calls):
    path.parent.mkdir(parents=True)
    with path.open("w") as file:
        for id, (command, error) in enumerate(calls):
            clock.advance(seconds=5)
            use = {"type": "tool_use", "id": str(id), "name": "Bash", "input": {"command": command}}
            result = {"tool_use_id": str(id), "content": error, "is_error": bool(error)}
            for role, block in (("assistant", use), ("user", result)):
                where = {"sessionId": "s1", "cwd": str(project), "timestamp": clock().isoformat()}
                print(json.dumps(where | {"type": role, "message": {"content": [block]}}), file=file)


def test_sessions_that_never_end_still_get_a_whole_tick(brain, project, session, clock):
    brain.tick()
    session.fire("PostToolUseFailure", **session.call(MISTAKE, error=f"Exit code 129\n{ERROR}"))
    for days, is_committed in ((0, False), (1, True)):
        clock.advance(days=days)
        Session(project, id=str(is_committed)).fire("SessionStart")
        assert (git(brain.path, "status", "--porcelain") == "") == is_committed


def test_feedback_and_a_known_mistake_are_answered_without_the_store_and_counted_later(brain, session, clock):
    def fail(command, error):
        call = session.call(command, error=f"Exit code 1\n{error}", hook_event_name="PostToolUseFailure")
        payload = json.dumps(session.fields | call).encode()
        done = run_hook("claude-code", payload=payload, env={"PYTHONPROFILEIMPORTTIME": "1"})
        clock.advance(seconds=5)
        return FIX.encode() in done.stdout, b"sqlite3" in done.stderr

    assert fail(MISTAKE, ERROR) == (False, True)
    session.fire("PostToolUse", **session.call(FIX, tool_response={"stdout": "a1 First"}))
    brain.tick()
    assert fail("pytest", "FAILED tests/test_a.py::test_a - assert 1 == 2") == (False, False)
    assert fail(MISTAKE, ERROR) == (True, False)

    brain.tick()
    [lesson] = brain.lessons.list()
    assert len(lesson.evidence) == 2
    brain.lessons.dismiss(lesson.id)
    assert fail(MISTAKE, ERROR) == (False, True)


def test_it_reflects_at_the_end_of_a_session_and_not_of_a_turn(brain, session):
    brain.record("habit:read-first", False, "Edited the wrong file")
    for event, reflections in (("Stop", 0), ("SessionEnd", 1)):
        assert session.fire(event) == {}
        assert len(brain.history.log(type="reflect")) == reflections


def test_the_briefing_comes_again_only_after_a_compaction(session, lesson):
    sources = ("startup", "resume", "compact")
    assert ["Force-push" in session.told("SessionStart", source=each) for each in sources] == [
        True,
        False,
        True,
    ]


def test_gemini_is_briefed_again_once_its_chat_holds_a_summary(project, lesson, tmp_path):
    session, chat = Session(project, "gemini"), tmp_path / "chat.jsonl"
    session.fields["transcript_path"] = str(chat)
    session.fire("SessionStart", source="startup")
    chat.write_text('{"type":"user","content":[{"text":"<state_snapshot>..."}]}\n')

    assert ["Force-push" in session.told("BeforeAgent", prompt="Go on") for _ in range(2)] == [True, False]


def test_a_subagent_gets_the_recipes_and_lessons_alone(brain, session, lesson):
    brain.observe({"kind": "command", "command": "mix test", "ok": True, "session": each} for each in "ab")
    brain.tick()
    brain.record("instinct:ask-first", True)
    told = session.told("SubagentStart", agent_id="a1")
    assert "Force-push" in told
    assert "Test: `mix test`" in told
    assert "ask-first" not in told


def test_a_long_briefing_is_cut_by_whole_items(brain, session):
    for number in range(15):
        brain.guidelines.add(f"Rule {number} is long. " * 45)
    told = session.told("SessionStart")
    assert 8_000 < len(told) < 10_000
    assert set(told.splitlines()[:-1]) <= set(brain.context().text.splitlines())
    assert told.splitlines()[-1].startswith("Left out")


def test_a_prompt_is_noted_and_brings_what_bears_on_it_once(brain, session, lesson):
    prompts = (
        "Rename the review module",
        "Force-push the branch after the review",
        "Then force-push the review again",
    )
    assert ["wipes" in session.told("UserPromptSubmit", prompt=each) for each in prompts] == [
        False,
        True,
        False,
    ]
    assert tuple(event.text for event in activity(brain, "message")) == prompts


def test_a_prompt_is_answered_without_the_store_and_never_with_what_has_ended(brain, session, lesson):
    asked = {"hook_event_name": "UserPromptSubmit", "prompt": "Force-push the branch after the review"}
    payload = json.dumps(session.fields | asked | {"session_id": "other"}).encode()
    done = run_hook("claude-code", payload=payload, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert b"wipes" in done.stdout
    assert b"brain._store" not in done.stderr

    brain.lessons.dismiss(lesson.id)
    assert session.told("UserPromptSubmit", prompt=asked["prompt"]) == ""


def test_a_prompt_brings_an_open_question_on_its_subject(brain, session):
    brain.tick()
    brain.loops.open("Why is the first request after a deploy slow?")
    assert "first request" in session.told("UserPromptSubmit", prompt="Deploys feel slow. Look into it.")


def test_the_user_hears_of_waiting_decisions_at_most_daily(brain, project, clock):
    def notice(id):
        return Session(project, id=id).fire("SessionStart").get("systemMessage", "")

    for what in ("to install packages", "to update packages", "to add packages"):
        said = f"From now on, always use pnpm {what}."
        brain.observe([{"kind": "message", "speaker": "user", "session": what, "text": said}])
    first = notice("a")
    assert first.startswith('plainbrain: you said 3 times in 3 sessions: "always use pnpm')
    assert first.endswith("`brain inbox` has 1 decision for you.")
    assert notice("b") == ""
    clock.advance(days=1)
    assert "brain inbox" in notice("c")


@pytest.mark.skipif(os.geteuid() == 0, reason="root can write anywhere")
def test_a_read_only_brain_still_briefs_and_advises(brain, session, lesson):
    subprocess.run(["chmod", "-R", "a-w", brain.path], check=True)
    assert "wipes" in session.told("SessionStart")
    assert "wipes" in session.told("PreToolUse", **session.call("git push --force"))
    assert session.fire("PostToolUseFailure", **session.call("mak", error="Exit code 127")) == {}


def test_a_reminder_comes_once_for_each_agent_and_grants_nothing(session, lesson):
    first = session.fire("PreToolUse", **session.call("git push --force"))

    assert first["hookSpecificOutput"].keys() == {"hookEventName", "additionalContext"}
    assert session.fire("PreToolUse", **session.call("git push --force")) == {}
    assert "wipes" in session.told("PreToolUse", **session.call("git push --force", agent_id="a1"))


def test_gemini_is_reminded_after_the_call(project, lesson):
    session = Session(project, "gemini")
    call = session.call("git push --force", tool_response={"llmContent": "Output: done"})
    assert session.fire("BeforeTool", **call) == {}
    assert "wipes" in session.told("AfterTool", **call)


def test_gemini_hears_a_failed_calls_lesson_once(project, lesson):
    session = Session(project, "gemini")
    call = session.call("git push --force", tool_response={"llmContent": "Output: refused\nExit Code: 1"})
    assert session.told("AfterTool", **call).count("wipes review comments") == 1


@pytest.mark.parametrize(("host", "event"), [("codex", "PreToolUse"), ("gemini", "BeforeTool")])
def test_a_lesson_set_to_stop_refuses_once_with_its_fix(brain, project, lesson, host, event):
    brain.lessons.stop(lesson.id)
    session = Session(project, host)

    refusal = json.dumps(session.fire(event, **session.call("git push --force")))

    assert all(words in refusal for words in ('"deny"', "wipes review comments", "`git push`"))
    assert session.fire(event, **session.call("git push --force")) == {}


def test_a_refusal_that_cannot_be_noted_is_not_made(brain, session, lesson):
    brain.lessons.stop(lesson.id)
    (brain.path / "local/told").touch()
    assert session.fire("PreToolUse", **session.call("git push --force")) == {}


def test_a_call_is_noted_in_the_folder_where_it_began(brain, project, session):
    call = session.call("cd web && make")
    session.fire("PreToolUse", **call)
    session.fire("PostToolUse", **call, cwd=str(project / "web"))
    assert [event.cwd for event in activity(brain, "command")] == [str(project)]


@pytest.mark.parametrize(
    ("host", "transcript", "outcomes"),
    [
        ("claude-code", "transcript.jsonl", [True, False, True, True]),
        ("codex", "rollout.jsonl", [True, False]),
        ("gemini", "transcript.jsonl", [True, False]),
        ("copilot", "events.jsonl", [True, False]),
    ],
)
def test_a_call_seen_by_hook_and_transcript_counts_once(brain, project, tmp_path, host, transcript, outcomes):
    def moved(name):
        return (CAPTURED / host / name).read_text().replace("/home/user/project", str(project))

    names = ("UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop")
    texts = (
        [moved(f"{name}.json") for name in names]
        if host == "claude-code"
        else moved("hooks.jsonl").splitlines()[1:-1]
    )
    *during, stop = [json.loads(text) | {"transcript_path": str(tmp_path / "t.jsonl")} for text in texts]
    for payload in during:
        run_hook(host, payload=json.dumps(payload).encode())
    assert len(activity(brain, "command")) == 2

    (tmp_path / "t.jsonl").write_text(moved(transcript))
    assert run_hook(host, payload=json.dumps(stop).encode()).stdout == b""
    brain.tick()

    assert [event.ok for event in activity(brain, "command")] == outcomes
    assert sum(event.text.startswith("Check the notes") for event in activity(brain, "message")) == 1
    assert sessions.errors(str(brain.path)) == []


def test_codex_exit_codes_come_from_the_rollout_at_once(brain, project):
    payload = json.loads((CAPTURED / "codex/hooks.jsonl").read_text().splitlines()[5])
    payload |= {"cwd": str(project), "transcript_path": str(CAPTURED / "codex/rollout.jsonl")}
    run_hook("codex", payload=json.dumps(payload).encode())
    assert [event.exit_code for event in activity(brain, "command")] == [2]


@pytest.mark.parametrize(
    "payload",
    [b"", b"\x00\xff\xfe", b"[1]", b"[" * 100_000, b'{"hook_event_name": "Dream"}', b" " * 17_000_000 + b"{}",
     b'{"hook_event_name": "PostToolUse", "tool_input": 3, "cwd": "\\u0000"}'],
    ids=len,
)  # fmt: skip
def test_any_payload_is_met_with_silence(brain, payload):
    done = run_hook("claude-code", payload=payload)
    assert done.stdout + done.stderr == b""


def test_wrong_usage_never_blocks():
    assert b"Usage" in run_hook("--help").stderr


def test_it_is_silent_without_a_brain(project):
    assert Session(project).fire("SessionStart") == {}
    assert list(project.iterdir()) == []


def test_it_does_nothing_for_a_judge_and_does_not_brief_a_governed_run(brain, session, lesson, clock):
    assert session.fire("PostToolUse", env={"BRAIN_CHILD": "1"}, **session.call("ls")) == {}
    assert session.fire("SessionStart", env={"BRAIN_RUN": "1"}) == {}
    assert activity(brain, "command") == []
    assert not sessions.person_is_active(str(brain.path), clock(), 10)


def test_a_person_is_active_until_they_leave_or_fall_quiet(brain, session, clock):
    def active():
        return sessions.person_is_active(str(brain.path), clock(), 10)

    session.fire("PreToolUse", **session.call("ls"))
    assert active()
    clock.advance(minutes=11)
    assert not active()
    session.fire("SessionEnd")
    assert not active()


@pytest.mark.slow
def test_a_held_lock_and_broken_settings_still_give_the_briefing(brain, project, lesson, cli):
    with FileLock(brain.path / "local/lock"):
        (brain.path / "weights/pathways.json").unlink()  # Reading now needs the lock.
        assert "wipes" in Session(project).told("SessionStart")
    (brain.path / "config.yaml").write_text("hosts: {dayz: 1}")
    assert "wipes" in Session(project, id="s2").told("SessionStart")

    assert "dayz" in cli("doctor", status=1).stdout


def test_keys_reach_no_file(brain, session):
    key = "sk-ant-" + "a1b2c3d4" * 4
    session.fire("UserPromptSubmit", prompt=f"Use {key}")
    session.fire(
        "PostToolUseFailure", **session.call(f"deploy --key {key}", error=f"Exit code 2\nbad flag {key}")
    )
    session.fire("SessionEnd")

    assert len(activity(brain, "command") + activity(brain, "message")) == 2
    assert not [
        path for path in brain.path.rglob("*") if path.is_file() and key.encode() in path.read_bytes()
    ]


def test_an_ordinary_call_loads_only_the_senses(session, lesson):
    for event in ("PreToolUse", "PostToolUse", "Stop"):
        payload = json.dumps(session.fields | session.call("git status", hook_event_name=event))
        command = [sys.executable, "-X", "importtime", "-m", "cortex._hook", "claude-code"]
        loaded = subprocess.run(command, input=payload, capture_output=True, text=True).stderr.split()
        assert "brain._senses.hook.calls" in loaded
        assert not {"brain._store", "json", "typing", "pathlib", "hashlib", "subprocess"} & set(loaded)


def test_nothing_is_written_through_a_linked_local_folder(brain, project, cli, home):
    shutil.rmtree(brain.path / "local")
    (home / "elsewhere").mkdir()
    (brain.path / "local").symlink_to(home / "elsewhere")
    session = Session(project)
    session.fire("PreToolUse", **session.call("cd src"))
    session.fire("PostToolUse", **session.call("ls"))
    assert "local is a link" in cli.process("note", "Hello", status=3).stderr
    assert list((home / "elsewhere").iterdir()) == []


def test_the_notice_and_status_do_not_wait_for_a_checks_backtest(brain, project):
    for session in "abc":
        brain.observe([{"kind": "message", "speaker": "user", "session": session, "text": "Never use npm."}])
    brain.tick()
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(project)})
    assert b"decision" in run_hook("claude-code", payload=payload.encode()).stdout
    assert brain.status().waiting
    kept = brain.path / "local/suggested-checks.json"
    assert "no occasion" not in kept.read_text()

    assert "Comes with a check" in " ".join(brain.inbox.list()[0].evidence)
    assert "no occasion" in kept.read_text()
