"""The command and endpoint judges, asked to word one draft."""

import json
import os
import subprocess

import pytest
from scripted_judges import Endpoint, Program, completion, configure, prints, say

from brain import Brain, BrainError, BrainWarning

WORDED = {"instruction": "Install packages with pnpm.", "covers": [1, 2], "contradictions": []}
ROUGH = "always use pnpm"


@pytest.fixture
def drafted(brain, clock):
    say(brain, clock, ROUGH, "we use pnpm here, not npm")
    return brain


@pytest.fixture
def program(tmp_path):
    return Program(tmp_path / "bin", "judge", prints(WORDED))


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        configure(judge=server.settings)
        yield server


def wording(brain):
    return brain.guidelines.list()[0].text


def gauge(brain):
    return next(each for each in brain.status().gauges if each.name == "judge")


def failing_draft(brain, match):
    with pytest.warns(BrainWarning, match=match):
        assert brain.guidelines.draft() == []
    assert wording(brain) == ROUGH


def test_a_command_words_a_draft_once(drafted, program):
    configure(judge={"command": f"{program.path} --fast"})
    drafted.guidelines.draft()
    drafted.guidelines.draft()

    (draft,) = drafted.guidelines.list()
    assert (draft.text, draft.state, draft.worded_by) == (WORDED["instruction"], "proposed", "judge:judge")
    assert program.calls == ["child=1 --fast"]
    assert '2. "we use pnpm here, not npm"' in program.prompt
    assert gauge(drafted).text == "1 model call today, 1 in all"


def test_a_fenced_answer_is_read(drafted, program):
    program.play(prints(f"Sure!\n```json\n{json.dumps(WORDED)}\n```"))
    configure(judge={"command": [str(program.path)]})
    drafted.guidelines.draft()
    assert wording(drafted) == WORDED["instruction"]


def test_bad_json_changes_nothing_and_is_not_paid_for_again_and_again(drafted, program):
    program.play(prints('{"instruction": "Use'))
    configure(judge={"command": str(program.path)})
    failing_draft(drafted, "does not fit")
    failing_draft(drafted, "does not fit")
    drafted.guidelines.draft()
    assert len(program.calls) == 2
    assert drafted.questions.list(kind="draft")


def test_a_time_out_ends_the_command_and_what_it_started(drafted, program, tmp_path):
    program.play(f"sleep 60 & echo $! > {tmp_path}/pid; wait")
    configure(judge={"command": str(program.path), "timeout": 0.5})
    failing_draft(drafted, "no reply within 0.5 seconds")
    pid = (tmp_path / "pid").read_text().strip()
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    assert state.strip()[:1] in ("", "Z")


def test_no_credit_pauses_for_half_an_hour(drafted, program, clock):
    program.play("echo 'Error: Credit balance is too low' >&2; exit 1")
    configure(judge={"command": str(program.path)})
    failing_draft(drafted, "paused for 30 minutes: no credit")
    assert "judge is paused until 09:32 UTC (no credit" in gauge(drafted).text

    program.play(prints(WORDED))
    clock.advance(minutes=29)
    assert Brain.open().guidelines.draft() == []
    clock.advance(minutes=1)
    drafted.guidelines.draft()
    assert wording(drafted) == WORDED["instruction"]


def test_the_fallback_answers_when_credit_runs_out(drafted, program, endpoint):
    endpoint.replies = [(402, {"error": {"code": 402, "message": "Pay up"}}, {})]
    configure(judge=endpoint.settings | {"fallback": {"command": str(program.path)}})
    with pytest.warns(BrainWarning, match="small is paused"):
        drafted.guidelines.draft()
    assert wording(drafted) == WORDED["instruction"]


def test_a_missing_command_is_named(drafted):
    configure(judge={"command": "no-such-judge"})
    failing_draft(drafted, "cannot start no-such-judge")


@pytest.mark.parametrize(
    ("preset", "body", "flag"),
    [
        ("claude", prints({"is_error": False, "structured_output": WORDED}), "--safe-mode"),
        ("claude", prints({"result": json.dumps(WORDED)}), "--json-schema {"),
        ("codex", prints(WORDED), "--disable hooks"),
    ],
)
def test_presets(drafted, tmp_path, monkeypatch, preset, body, flag):
    program = Program(tmp_path / "bin", preset, body)
    monkeypatch.setenv("PATH", f"{program.path.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("BRAIN_JUDGE", preset)
    drafted.guidelines.draft()
    assert wording(drafted) == WORDED["instruction"]
    assert flag in program.calls[0]


def test_an_endpoint_gets_a_strict_schema_and_only_the_key_meant_for_it(drafted, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-someone-else")
    endpoint.replies = [completion(WORDED)]
    drafted.guidelines.draft()

    assert wording(drafted) == WORDED["instruction"]
    schema = endpoint.requests[0]["response_format"]["json_schema"]["schema"]
    assert (schema["required"], schema["additionalProperties"]) == (list(WORDED), False)
    assert endpoint.keys == ["Bearer none"]


def test_the_key_comes_from_the_named_variable(drafted, endpoint, monkeypatch, clock):
    endpoint.replies = [completion(WORDED)]
    configure(judge=endpoint.settings | {"key_env": "MY_KEY"})
    failing_draft(drafted, "MY_KEY, is not set")
    monkeypatch.setenv("MY_KEY", "abc")
    clock.advance(minutes=5)
    drafted.guidelines.draft()
    assert endpoint.keys == ["Bearer abc"]


def error(status, headers=None, **fields):
    return status, {"error": {"message": "Sorry"} | fields}, headers or {}


NO_CREDIT, SOON = "30 minutes: no credit", {"retry-after": "0"}


def gemini(quota):
    said = "You exceeded your current quota, please check your plan and billing details."
    details = [{"violations": [{"quotaId": f"GenerateRequests{quota}PerProject"}]}, {"retryDelay": "41s"}]
    return 429, [{"error": {"code": 429, "message": said, "details": details}}], {}


@pytest.mark.parametrize(
    ("reply", "said", "calls"),
    [
        (error(402, code=402), NO_CREDIT, 1),
        (error(429, type="insufficient_quota"), NO_CREDIT, 1),
        (error(429, code="project_spend_limit_exceeded"), NO_CREDIT, 1),
        (error(429, details={"error_code": "enforced_spend_limit_reached"}), NO_CREDIT, 1),
        (error(400, message="Your credit balance is too low to access the API"), NO_CREDIT, 1),
        (error(200, code=402), NO_CREDIT, 1),
        (error(402, SOON, code=402), "5 minutes: 402", 3),
        (error(503, SOON), "5 minutes: 503", 3),
        (error(429, {"retry-after": "600"}), "10 minutes: 429", 1),
        (error(429, {"retry-after": "660.5"}), "11 minutes: 429", 1),
        (error(429, {"retry-after": "1", "retry-after-ms": "720000"}), "12 minutes: 429", 1),
        (error(429, {"retry-after": "Mon, 02 Mar 2026 09:22:00 GMT"}), "20 minutes: 429", 1),
        (error(429, {"retry-after": "Mon, 02 Mar 2020 09:00:00 GMT"}), "5 minutes: 429", 3),
        (error(429, {"retry-after": "nan"}), "5 minutes: 429", 3),
        (gemini("PerMinute"), "5 minutes: 429 You exceeded", 1),
        (gemini("PerDay"), NO_CREDIT, 1),
        (error(400, message="No response_format is supported"), "changed nothing: 400", 2),
        ((404, {"error": "model not found"}, {}), "5 minutes: 404 model not found", 1),
        ((200, "<html>", {}), "does not answer as an OpenAI endpoint", 1),
        (error(400, type="exceed_context_size_error"), "changed nothing: 400", 1),
        ((200, {"choices": [{"error": {"code": 403, "message": "Flagged"}}]}, {}), "nothing: 403 Flagged", 1),
        (completion(WORDED, "length"), "cut off", 1),
        (completion(""), "empty", 1),
        (completion("{not json}"), "does not fit", 1),
    ],
)
def test_what_an_endpoint_can_answer_instead(drafted, endpoint, reply, said, calls):
    endpoint.replies = [reply]
    failing_draft(drafted, said)
    assert len(endpoint.requests) == gauge(drafted).figures["today"] == calls


def test_a_busy_endpoint_is_tried_again(drafted, endpoint):
    endpoint.replies = [error(529, SOON), completion(WORDED)]
    drafted.guidelines.draft()
    assert wording(drafted) == WORDED["instruction"]


def test_an_endpoint_that_rejects_schemas_is_asked_for_plain_json(drafted, endpoint):
    endpoint.replies = [error(400, message="This response_format type is unavailable"), completion(WORDED)]
    drafted.guidelines.draft()
    assert [each["response_format"]["type"] for each in endpoint.requests] == ["json_schema", "json_object"]
    assert wording(drafted) == WORDED["instruction"]


def test_nothing_from_an_openai_variable_is_sent(drafted, endpoint, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private\nAuthorization: Bearer private")
    endpoint.replies = [completion(WORDED)]
    drafted.guidelines.draft()
    assert endpoint.keys == ["Bearer none"]
    assert "private" not in str(endpoint.headers)


def test_an_endpoint_that_hangs(drafted, endpoint):
    endpoint.replies = [None]
    configure(judge=endpoint.settings | {"timeout": 0.2})
    failing_draft(drafted, "no reply within 0.2 seconds")


def test_the_brain_can_change_while_the_model_thinks_and_the_answer_is_then_stale(drafted, endpoint):
    def approve_meanwhile(request):
        other = Brain.open(drafted.path)
        other.inbox.approve(other.inbox.list()[0])
        return completion(WORDED)

    endpoint.replies = [approve_meanwhile]
    drafted.guidelines.draft()
    assert [(each.text, each.state) for each in drafted.guidelines.list()] == [(ROUGH, "active")]


def notes(brain, number):
    brain.memory.ingest({"text": f"Note {n}", "session": f"s{n}"} for n in range(number))


def test_calls_are_capped_by_the_pass_and_by_the_day(brain, program, clock):
    notes(brain, 8)
    program.play(prints({"statements": []}))
    configure(judge={"command": str(program.path), "calls_per_pass": 2, "calls_per_day": 3})
    made = []
    for days in (0, 0, 0, 1):
        clock.advance(days=days)
        brain.tick()
        made.append(len(program.calls))
    assert made == [2, 3, 3, 5]


def test_a_model_that_only_talks_nonsense_is_paused(brain, program):
    notes(brain, 8)
    program.play(prints("What?"))
    configure(judge={"command": str(program.path)})
    with pytest.warns(BrainWarning):
        brain.tick()
    assert len(program.calls) == 5


def test_no_call_from_a_hook_a_dry_run_or_a_judge(drafted, program, cli, project, monkeypatch):
    configure(judge={"command": str(program.path)})
    for event in ("SessionStart", "Stop", "SessionEnd"):
        payload = json.dumps({"hook_event_name": event, "session_id": "s1", "cwd": str(project)})
        subprocess.run(
            ["brain-hook", "claude-code"], input=payload, text=True, capture_output=True, check=True
        )
    cli("tick", "--dry-run")
    cli("guidelines", "draft", "--dry-run")
    monkeypatch.setenv("BRAIN_CHILD", "1")
    cli("tick")
    assert program.calls == []


def test_a_brain_cannot_name_a_judge(drafted, program):
    (drafted.path / "config.yaml").write_text(f"judge:\n  command: {program.path}\n")
    with pytest.raises(BrainError, match="`judge` is not a section"):
        drafted.guidelines.draft()
    assert program.calls == []


MISTAKES = [
    ("judge:\n  preset: claud", "claud"),
    ("judge:\n  url: http://localhost:1/v1", "needs a `model`"),
    ("judge:\n  preset: claude\n  command: x", "exactly one"),
    ("judge:\n  preset: claude\n  key: abc", "unknown field `key`"),
    ("judges:\n  preset: claude", "Did you mean `judge`"),
    ("judge: [", "cannot be read"),
]


def test_a_mistake_in_the_users_file_is_named(brain):
    for text, said in MISTAKES:
        configure().write_text(text)
        with pytest.raises(BrainError, match=f"config.yaml.*{said}"):
            brain.guidelines.draft()


def test_an_endpoint_can_serve_the_embeddings_for_drafting(brain, clock, endpoint):
    def embed(request):
        rows = [[1, 0] if "npm" in text or "yarn" in text else [0, 1] for text in request["input"]]
        return 200, {"data": [{"index": n, "embedding": row} for n, row in enumerate(rows)]}, {}

    endpoint.replies = [embed]
    configure(embeddings=endpoint.settings)
    (brain.path / "config.yaml").write_text("semantic:\n  enabled: true\n")
    say(brain, clock, "I prefer pnpm", "I dislike yarn", "I prefer signed commits")
    assert [len(each.statements) for each in brain.guidelines.list()] == [2]
