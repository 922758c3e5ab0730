import json
from datetime import timedelta
from itertools import count

import pytest
from conftest import git, tracked

from brain import Brain
from brain._features.loops import queries
from brain._features.loops.evidence import close_by_task
from brain._features.loops.plugin import PLUGIN
from brain._senses.errors import InputError

QUESTION = "Why does the staging deploy time out?"
FIX = "Fix staging deploy timeout by warming the cache"
_ids = count()


@pytest.fixture
def happen(brain, clock):
    """Let a minute pass, add an event, scan, and return the event's id."""

    def happen(text, kind="commit", scan=True, **fields):
        clock.advance(minutes=1)
        id = fields.pop("id", f"event-{next(_ids)}")
        brain.observe([{"id": id, "kind": kind, "command" if kind == "command" else "text": text, **fields}])
        if scan:
            brain.loops.scan()
        return id

    return happen


def edit(brain, change, name="loops"):
    path = brain.path / "loops" / f"{name}.json"
    document = json.loads(path.read_text())
    change(document["loops"])
    path.write_text("\ufeff" + json.dumps(document, indent=2), encoding="utf-8", newline="\r\n")


def test_the_anchor_words_and_expiry_are_derived(brain, clock):
    loop = brain.loops.open(QUESTION)
    assert (loop.anchor, loop.words) == ("staging deploy", ("staging", "deploy", "time out"))
    assert loop.expires_at == clock() + timedelta(days=7)
    assert brain.loops.open("Is parse_config() thread safe?").anchor == "parse_config"


@pytest.mark.parametrize("question", ["", "  ", "Why?", "x" * 2000])
def test_a_question_that_cannot_be_watched_is_refused(brain, question):
    with pytest.raises(InputError):
        brain.loops.open(question)
    assert brain.loops.list() == []


def test_related_evidence_is_kept_with_its_quote_and_reason_and_extends_the_life(brain, clock, happen):
    before = brain.loops.open(QUESTION)
    clock.advance(days=3)
    event = happen("Move the staging deploy to the new runner")
    loop = brain.loops.get(before.id)
    assert (loop.state, loop.evidence) == ("resonant", (event,))
    assert loop.matches[0].quote == "Move the staging deploy to the new runner"
    assert loop.matches[0].reason.startswith("shares staging, deploy")
    assert loop.expires_at == clock() + timedelta(days=7)
    assert "new runner" in brain.context().text


def test_what_is_unrelated_or_earlier_changes_no_file(brain, clock, happen):
    happen(FIX, scan=False)
    clock.advance(minutes=1)
    brain.loops.open(QUESTION)
    before = tracked(brain)
    happen("Fix the colour of the logo")
    happen("Bump the staging version")
    happen("grep -r 'staging deploy timeout' .", kind="command", ok=True)
    happen(f"brain loops open '{QUESTION}'", kind="command", ok=True)
    assert tracked(brain) == before


@pytest.mark.parametrize(
    ("question", "kind", "text"),
    [
        (QUESTION, "commit", FIX),
        (QUESTION, "note", "The staging deploy timed out because the cache was cold."),
        (QUESTION, "message", "Good news. I fixed the staging deploy timeout. Lunch?"),
        ("Add a --quiet flag to the importer", "commit", "feat(importer): quiet flag\n\nIt hides progress."),
        ("Thumbnails are not rotated", "commit", "Rotate thumbnails by their EXIF tag"),
        ("Why can guests not log in?", "commit", "Fix guest login"),
        ("Start the indexer at boot", "commit", "Start the indexer at boot"),
        ("数据库连接超时", "commit", "修复数据库连接超时"),
    ],
)
def test_a_clear_answer_closes_the_loop(brain, happen, question, kind, text):
    id = brain.loops.open(question).id
    event = happen(text, kind)
    loop = brain.loops.get(id)
    assert (loop.state, loop.resolved_by) == ("closed", event)
    assert brain.loops.list() == []


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("commit", f'Revert "{FIX}"'),
        ("commit", f"WIP: {FIX}"),
        ("commit", f"fixup! {FIX}"),
        ("commit", "Try to fix the staging deploy timeout"),
        ("commit", "Add logging to find the staging deploy timeout"),
        ("commit", "Fix typo in staging deploy timeout message"),
        ("commit", "Fix production deploy timeout"),
        ("commit", f"{FIX}\n\nIt still fails one time in three."),
        ("commit", QUESTION),
        ("message", QUESTION),
        ("message", "Fix the staging deploy timeout"),
        ("message", "I haven't fixed the staging deploy timeout"),
        ("message", "Tell me when the staging deploy timeout is fixed"),
        ("message", "I thought we fixed the staging deploy timeout, but it is back"),
        ("note", "The release is late because the staging deploy times out"),
        ("note", "The staging deploy probably times out because of DNS"),
        ("task", FIX),
        ("command", "./deploy.sh staging --timeout 900"),
    ],
)
def test_what_is_no_answer_only_resonates(brain, happen, kind, text):
    id = brain.loops.open(QUESTION).id
    happen(text, kind)
    assert brain.loops.get(id).state == "resonant"


def test_a_command_resonates_through_its_result(brain, happen):
    id = brain.loops.open("Is the token refresh flaky?").id
    happen(
        "pytest", kind="command", ok=False, output="..F\nFAILED test_auth.py::test_token_refresh\n1 failed"
    )
    assert "it failed" in brain.loops.get(id).matches[0].reason


def test_given_words_find_evidence_but_close_nothing(brain, happen):
    id = brain.loops.open("Why can nobody sign in?", words=["kerberos", "ldap"]).id
    event = happen("Fix kerberos")
    assert (brain.loops.get(id).state, brain.loops.get(id).evidence) == ("resonant", (event,))


def test_talk_does_not_crowd_out_work(brain, happen):
    id = brain.loops.open(QUESTION).id
    commit = happen("Move the staging deploy to the new runner")
    for _ in range(4):
        happen(QUESTION, "message")
    evidence = brain.loops.get(id).evidence
    assert commit in evidence
    assert len(evidence) == 3


def test_an_answer_is_news_for_two_days(brain, clock, happen):
    brain.loops.open(QUESTION)
    happen(FIX)
    assert FIX in brain.context().text
    clock.advance(days=3)
    assert QUESTION not in brain.context().text


def test_reopening_rules_the_evidence_out(brain, happen):
    id = brain.loops.open(QUESTION).id
    wrong = happen(FIX)
    assert brain.loops.reopen(id).resolved_by is None
    happen(FIX, id=wrong, source="git")  # It fills in a field, so it is read again.
    assert (brain.loops.get(id).state, brain.loops.get(id).evidence) == ("open", ())
    right = happen("Fix staging deploy timeout for good")
    assert brain.loops.get(id).resolved_by == right


@pytest.mark.parametrize("scanned_between", [True, False])
@pytest.mark.parametrize("revert", [f'Revert "{FIX}"', "That was wrong\n\nThis reverts commit abc1234def."])
def test_an_answer_that_is_reverted_does_not_stand(brain, happen, revert, scanned_between):
    id = brain.loops.open(QUESTION).id
    happen(FIX, id="abc1234", scan=scanned_between)
    happen(revert)
    assert brain.loops.get(id).is_live


@pytest.mark.parametrize(("choice", "state"), [("approve", "closed"), ("reject", "resonant")])
def test_doubtful_evidence_waits_in_the_inbox(brain, happen, choice, state):
    id = brain.loops.open(QUESTION).id
    happen("Raise the staging deploy timeout")
    (decision,) = PLUGIN.inbox(brain._brain)
    assert "Raise the staging deploy timeout" in decision.evidence[0]
    getattr(decision, choice)(brain._brain)
    assert brain.loops.get(id).state == state
    assert list(PLUGIN.inbox(brain._brain)) == []


def test_five_quiet_days_of_activity_archive_it_once(brain, clock, happen):
    id = brain.loops.open(QUESTION).id
    clock.advance(days=30)
    assert brain.tick().changes == []
    for _ in range(4):
        happen("Polish the logo")
        clock.advance(days=1)
    assert brain.loops.get(id).is_live
    happen("Polish the logo", scan=False)
    assert [change.type for change in brain.loops.scan()] == ["archive"]
    assert brain.loops.scan() == []
    assert brain.loops.get(id).state == "archived"


def test_an_expiry_that_the_user_chose_goes_by_the_calendar(brain, clock, happen):
    short = brain.loops.open(QUESTION, expires=timedelta(days=1)).id
    long = brain.loops.open("Who owns the billing queue?", expires=timedelta(days=30)).id
    clock.advance(days=2)
    brain.tick()
    assert brain.loops.get(short).state == "archived"
    for _ in range(6):
        clock.advance(days=1)
        happen("Polish the logo")
    assert brain.loops.get(long).is_live


def test_the_same_question_merges_and_keeps_both_histories(brain, clock, happen):
    first = brain.loops.open(QUESTION).id
    event = happen("Move the staging deploy to the new runner")
    assert brain.loops.open(QUESTION.upper()).id == first
    second = brain.loops.open("Staging deploys keep timing out")
    assert second.merged_into == first
    (loop,) = brain.loops.list()
    assert (loop.evidence, loop.also_asked[-1]) == ((event,), "Staging deploys keep timing out")
    brain.loops.reopen(second.id)
    brain.loops.scan()
    assert len(brain.loops.list()) == 2


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (QUESTION, "Why does the production deploy time out?"),
        ("Add the dark theme", "Remove the dark theme"),
        ("Migration phase 1", "Migration phase 2"),
        ("Why is the cache cleared?", "Why is the cache not cleared?"),
        ("Split the CSV export job queue", "Test the split CSV export job queue"),
    ],
)
def test_different_questions_stay_apart(brain, one, other):
    brain.loops.open(one)
    assert brain.loops.open(other).merged_into is None


def test_loops_from_two_machines_merge(brain, clock, happen, tmp_path):
    brain.tick()
    git(tmp_path, "clone", brain.path, "other")
    other = Brain.open(tmp_path / "other")
    ours = brain.loops.open(QUESTION).id
    here = happen("Move the staging deploy to the new runner")
    theirs = other.loops.open("Staging deploy timing out").id
    other.observe([{"id": "there", "kind": "note", "text": "The staging deploy is on runner 4"}])
    other.tick()
    brain.tick()
    git(brain.path, "pull", "--no-rebase", other.path, check=False)
    brain.loops.scan()
    assert brain.loops.get(theirs).merged_into == ours
    assert set(brain.loops.get(ours).evidence) == {here, "there"}


def test_a_loop_can_be_written_and_reopened_by_hand(brain, happen):
    brain.loops.open("Who owns the billing queue?")
    edit(brain, lambda items: items.update(mine={"question": QUESTION}))
    brain.loops.scan()
    wrong = happen(FIX)
    assert brain.loops.get("mine").state == "closed"
    edit(brain, lambda items: items["mine"].update(state="open"), "loops.archive")
    brain.loops.scan()
    loop = brain.loops.get("mine")
    assert (loop.state, loop.resolved_by, loop.ruled_out) == ("open", None, (wrong,))


def test_a_question_edited_by_hand_watches_for_its_new_subject(brain):
    derived = brain.loops.open("Why is the export slow?").id
    given = brain.loops.open("Who owns the queue?", words=["rabbitmq"]).id
    for id, question in ((derived, "Why is the login broken?"), (given, "Who runs the broker?")):
        edit(brain, lambda items, id=id, question=question: items[id].update(question=question))
        brain.loops.scan()
    assert (brain.loops.get(derived).anchor, brain.loops.get(derived).words) == (
        "login broken",
        ("login", "broken"),
    )
    assert brain.loops.get(given).words == ("rabbitmq",)


def test_a_finished_task_closes_only_what_it_answers(brain):
    id = brain.loops.open(QUESTION).id
    brain.loops.open("Who reviews staging deploy scripts and their secrets?")
    (closed,) = close_by_task(brain._brain, "task-1", FIX)
    assert (closed.id, closed.resolved_by) == (id, "task-1")


def test_reflections_and_the_pulse_learn_what_happened(brain, clock, happen):
    start = clock()
    for question in (QUESTION, "Who owns the billing queue?", "Is the logo too large?"):
        brain.loops.open(question)
    events = [happen(FIX), happen("Drain the billing queue on shutdown")]
    assert [each.action for each in queries.impact(brain._brain, events)] == ["close", "decide"]
    assert [match.event for _, match in queries.resonances(brain._brain, start)] == events


def test_the_commands_tell_a_loop_from_start_to_end(brain, cli, happen):
    id = cli.json("loops", "open", QUESTION, "--words", "helm, rollout")["id"]
    assert "Already open" in cli("loops", "open", QUESTION).stdout
    happen("Pin the helm chart", scan=False)
    assert "resonate" in cli("loops", "scan", "--dry-run").stdout
    assert brain.loops.get(id).state == "open"
    cli("loops", "scan")
    assert "resonant" in cli("loops").stdout
    assert "shares helm" in cli("loops", "show", id[:4]).stdout
    cli("loops", "close", id[:4], "A cold cache")
    assert cli.json("loops", "list", "--finished")[0]["answer"] == "A cold cache"
    assert cli.json("loops", "reopen", id[:4])["state"] == "resonant"
    assert "no loop" in cli("loops", "show", "nothing", status=2).stderr
