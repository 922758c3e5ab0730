"""Events: importing, masking, counting once and keeping."""

import json
from pathlib import Path

import pytest

from brain import InputError
from brain._senses.secrets.mask import mask

FAILED = {"kind": "command", "command": "make", "ok": False, "output": "make: *** No targets. Stop."}
EVENTS = [FAILED | {"id": f"e{n}", "ts": f"2026-03-01T0{n}:00:00Z"} for n in range(3)]
LINES = [json.dumps(event) for event in EVENTS]


def stored(brain):
    files = sorted(brain.path.glob("local/activity/*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(LINES),
        "\ufeff" + "\r\n\r\n".join(LINES) + "\r\n",
        "\ufeff\n" + json.dumps(EVENTS, indent=2),
    ],
)
def test_import_reads_files_as_people_save_them_and_is_harmless_to_repeat(brain, cli, project, text):
    (project / "events.jsonl").write_bytes(text.encode())
    assert [
        (each["events"], each["new"], each["skipped"]) for each in cli.json("import", "events.jsonl")
    ] == [(3, 3, [])]
    assert cli.json("import", "-", input=text.encode())[0]["new"] == 0
    assert stored(brain) == EVENTS


def test_events_without_id_or_time_import_once_each(brain, cli, clock):
    for _ in range(2):
        cli("import", "-", input=f"{json.dumps(FAILED)}\n" * 2)
        clock.advance(hours=1)
    assert len(stored(brain)) == 2


def test_a_damaged_line_is_skipped_and_named(brain, cli):
    lines = [LINES[0], '{"kind": "comm', '{"kind": "dream", "text": "x"}', "x" * 17 * 2**20, "7", LINES[1]]
    warned = cli("import", "-", input="\n".join(lines)).stderr
    assert all(said in warned for said in ("line 2: not JSON", "line 3: `kind`", "line 4: longer", "line 5"))
    assert len(stored(brain)) == 2


def test_a_file_that_holds_no_events_is_refused_with_the_cause(brain, cli, project):
    (project / "wide.jsonl").write_text("\n".join(LINES), encoding="utf-16")
    assert "UTF-8" in cli("import", "wide.jsonl", status=2).stderr
    cli("import", "absent.jsonl", status=2)


def test_a_folder_is_searched_and_each_format_is_found(brain, cli):
    results = cli.json("import", Path(__file__).parents[1] / "captured")
    assert {each["format"] for each in results} == {"claude-code", "codex", "gemini", "copilot", "openclaw"}


def test_a_later_copy_fills_in_what_is_missing_and_changes_nothing_else(brain):
    call = {"id": "c1", "kind": "command", "command": "pytest"}
    assert brain.observe([call]) == 1
    assert brain.observe([call | {"command": "other", "exit_code": 1}]) == 1
    assert brain.observe([call | {"exit_code": 0}]) == 0
    assert brain.reflect().failed == ("`pytest` failed 1 of 1 time",)


def test_one_invalid_event_adds_none(brain):
    with pytest.raises(InputError, match="Event 2: a note event needs `text`"):
        brain.observe([FAILED, {"kind": "note"}])
    assert stored(brain) == []


def test_long_output_keeps_both_ends_and_the_brains_own_commands_are_dropped(brain):
    brain.observe(
        [FAILED | {"output": "start" + "x" * 10**6 + "end"}, FAILED | {"command": "cd x && brain context"}]
    )
    (event,) = stored(brain)
    assert len(event["output"]) <= 4000
    assert event["output"].startswith("start")
    assert event["output"].endswith("end")


def test_events_are_kept_for_30_days_after_they_were_learned_from(brain, clock):
    brain.observe(EVENTS)
    for days in (45, 29):
        clock.advance(days=days)
        brain.tick()
        assert len(stored(brain)) == 3
    clock.advance(days=2)
    assert "1 day of raw activity" in brain.prune().cleared[0]
    assert (stored(brain), brain.observe(EVENTS)) == ([], 0)


SECRET = "q7Zx" * 10


@pytest.mark.parametrize(
    "text",
    [
        f"OPENAI_API_KEY={SECRET} python app.py",
        f"export AWS_SECRET_ACCESS_KEY='{SECRET}'",
        f'{{"apiKey": "{SECRET}"}}',
        f"db_password: {SECRET}",
        f"gh auth login --with-token ghp_{SECRET}",
        f"my key is sk-ant-api03-{SECRET}",
        f"psql postgres://admin:{SECRET}@db/shop",
        f"curl -u admin:{SECRET} localhost",
        f"curl -H 'X-Api-Key: {SECRET}' localhost",
        f"mysql -u root -p{SECRET} shop",
        f"deploy --password {SECRET}",
        f"-----BEGIN RSA PRIVATE KEY-----\n{SECRET}\n-----END RSA PRIVATE KEY-----",
        f"eyJ{SECRET}.{SECRET}.{SECRET}",
    ],
)
def test_secrets_are_masked(text):
    assert "q7Zx" not in mask(text)
    assert mask(mask(text)) == mask(text)


@pytest.mark.parametrize(
    "text",
    [
        "SyntaxError: Unexpected token: identifier",
        "token = read_token(path)",
        "GH_TOKEN=$TOKEN max_tokens=100000 gh pr list",
        "git checkout task-improve-the-checkout-page",
        "the password is required",
        "http://localhost:8080/a@b",
        "12 passed, commit 0123456789abcdef0123456789abcdef01234567",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


def test_a_secret_in_an_id_or_a_fields_name_does_not_reach_disk(brain):
    one, other = (f"ghp_{letter * 36}" for letter in "ab")
    note = {"kind": "note", "text": "Hello", "session": one, "ref": other, one: 1}
    brain.observe([note | {"id": one}, note | {"id": other}])
    [day] = (brain.path / "local" / "activity").iterdir()
    assert "ghp_" not in day.read_text()
    first, second = map(json.loads, day.read_text().splitlines())
    assert first["id"] != second["id"] == first["ref"]
