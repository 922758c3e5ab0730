"""Whatever arrives can answer a loop, is found by recall, and counts once."""

import pytest
from conftest import tracked

from brain import BrainWarning
from brain._features.loops import answers
from brain._features.memory.statements.types import TOPIC

QUESTION, ANSWER = "When is the plumber coming?", "The plumber confirmed Tuesday"
MAIL = """From joe@example.com Mon Mar  2 10:00:00 2026
From: Joe <joe@example.com>
Message-ID: <{id}@example.com>
Date: Mon, 2 Mar 2026 10:00:00 +0000
Subject: Re: plumber

{body}

On Monday, Ana wrote:
> The plumber is coming on Friday.
"""
CALENDAR = """BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:one
SUMMARY:Plumber
DTSTART;TZID=Europe/Lisbon:20260310T090000
LOCATION:Rua Augusta\\, 12
ATTENDEE;CN=Inês:mailto:ines@example.com
RRULE:FREQ=YEARLY
DESCRIPTION:Bring the boiler's
  manual
END:VEVENT
BEGIN:VEVENT
UID:two
SUMMARY:Holiday
DTSTART;VALUE=DATE:20260406
DTEND;VALUE=DATE:20260411
END:VEVENT
END:VCALENDAR
"""


@pytest.mark.parametrize("way", ["note", "remember", "mail", "daily note", "calendar", "task", "statement"])
def test_every_way_in_answers_a_loop_and_is_recalled_once(brain, cli, clock, project, way):
    loop = brain.loops.open(QUESTION)
    clock.advance(hours=2)
    files = {
        "mail": ("in.mbox", MAIL.format(id=1, body="Tuesday at 9 works for me.")),
        "daily note": ("2026-03-02.md", ANSWER),
        "calendar": ("home.ics", CALENDAR),
    }
    for _ in range(2):
        if way in files:
            (project / files[way][0]).write_text(files[way][1])
            cli("remember", files[way][0])
        elif way == "statement":
            brain.statements.add(ANSWER)
        elif way != "task":
            cli(way, ANSWER)
        elif brain.loops.get(loop.id).is_live:
            brain.board.done(brain.board.add("Ring the plumber").id, "Tuesday at 9, with the new valve")
        assert len([hit for hit in brain.memory.recall("plumber Tuesday") if hit.kind != "loop"]) == 1
        brain.tick()
    loop = brain.loops.get(loop.id)
    assert (loop.state, len(loop.evidence)) == ("closed", 1)
    assert "Tuesday" in loop.answer


def test_near_misses_leave_a_loop_open(brain, cli, clock, project):
    loop = brain.loops.open(QUESTION)
    clock.advance(hours=2)
    (project / "in.mbox").write_text(MAIL.format(id=1, body="I will look at my diary."))
    cli("remember", "in.mbox")
    cli("remember", ANSWER, "--at", "2026-02-01")
    for result in ("No answer, left a message on Monday", "Line was busy", "Site down, will retry tomorrow"):
        brain.board.done(brain.board.add(f"Ask the plumber ({len(result)})", loop=loop.id).id, result)
    brain.tick()
    assert brain.loops.get(loop.id).is_live


@pytest.mark.parametrize(
    ("question", "answer", "misses"),
    [
        (
            QUESTION,
            ANSWER,
            [
                "The plumber hasn't confirmed Tuesday yet",
                "The plumber's bill is due Tuesday",
                "The plumber confirmed on Monday that he has the photos",
                "Visited the plumber on Monday",
            ],
        ),
        (
            "Did Sam send the contract?",
            "Sam sent the contract",
            ["I sent Sam the contract", "Did Sam send the contract", "Sam will send the contract"],
        ),
        ("Did we pay the rent?", "Paid the rent", ["Pay the rent", "Reminder: the rent was not paid"]),
        (
            "How much is the repair?",
            "The repair costs £90",
            ["The repair might cost £90", "The repair is on 9 May", "The repair went up by 5 euros"],
        ),
        (
            "What time is the flight to Lisbon?",
            "The flight to Lisbon is at 9:15",
            ["The flight from Lisbon is at 18:40"],
        ),
        ("Who has the van?", "Priya has the van", ["Someone has the van", "Priya washed the van"]),
        ("What is the gate code?", "The gate code is 4471", ["The gate code is broken"]),
    ],
)
def test_a_plain_answer_is_told_from_a_near_miss(question, answer, misses):
    assert [each for each in (answer, *misses) if answers.verdict(question, each) == "answer"] == [answer]


def test_a_note_outlives_the_activity_and_a_commit_is_found_without_being_copied(brain, clock):
    brain.observe(
        [
            {"kind": "note", "text": "The spare key is with Omar"},
            {"kind": "commit", "text": "Retry the kiln upload"},
        ]
    )
    brain.tick()
    assert [hit.kind for hit in brain.memory.recall("kiln")] == ["commit"]
    assert not any(b"kiln" in content for content in tracked(brain).values())
    for day in brain.path.glob("local/activity/*"):
        day.unlink()
    assert brain.memory.recall("spare key")[0].text == "The spare key is with Omar"


def test_forgetting_an_answer_takes_it_out_of_its_loop(brain):
    loop = brain.loops.open(QUESTION)
    [id] = brain.memory.ingest([{"text": ANSWER}]).added
    brain.loops.scan()
    assert ANSWER in brain.context().text
    brain.memory.forget(id)
    assert brain.loops.get(loop.id).state == "closed"
    assert not [
        name
        for name, content in tracked(brain).items()
        if ANSWER.encode() in content and "mutations" not in name
    ]


def test_a_calendar_is_read_as_its_owner_sees_it(brain, cli, project):
    path = project / "home.ics"
    path.write_bytes(b"\xef\xbb\xbf" + CALENDAR.replace("\n", "\r\n").encode())
    assert len(brain.memory.remember(path).added) == 2
    assert brain.memory.recall("boiler")[0].text == (
        "Plumber: Tuesday 10 March 2026 at 09:00 WET\nWhere: Rua Augusta, 12\nWith: Inês\n"
        "Repeats: FREQ=YEARLY\n\n"
        "Bring the boiler's manual"
    )
    assert brain.memory.recall("holiday")[0].text == "Holiday: Monday 6 April 2026 to Friday 10 April 2026"
    path.write_text(CALENDAR.replace("UID:one", "UID:one\nSTATUS:CANCELLED").replace("20260406", "soon"))
    with pytest.warns(BrainWarning, match="DTSTART"):
        assert len(brain.memory.remember(path).changed) == 1
    assert brain.memory.recall("boiler")[0].text.startswith("Cancelled: Plumber")
    path.write_text(CALENDAR[:80])
    assert "calendar" in cli("remember", path, status=2).stderr


def test_korean_words_are_found_with_any_particle(brain):
    texts = ["배포는 금요일에 하지 않는다", "고양이가 집에서 잔다", "Docker를 먼저 백업합니다"]
    brain.memory.ingest({"text": text} for text in texts)
    for text, queries in zip(texts, ["금요일 배포를", "고양이 집", "docker 백업"], strict=True):
        for query in queries.split():
            assert [hit.text for hit in brain.memory.recall(query)] == [text]
    assert brain.memory.recall("월요일") == []


def test_a_long_session_gets_one_summary_that_points_to_its_parts(brain, clock):
    def say(session, numbers):
        turns = (
            {"id": f"{session}:{n}", "session": session, "text": f"The kitchen tiles, sample {n}"}
            for n in numbers
        )
        brain.memory.ingest(
            turn | {"ts": f"2026-03-01T10:{turn['id'].split(':')[1]:0>2}:00Z"} for turn in turns
        )
        brain.tick()
        return [hit for hit in brain.memory.recall("kitchen tiles") if hit.source == "session summary"]

    assert not say("short", range(3))
    [first] = say("long", range(25))
    [grown] = say("long", range(25, 40))
    assert (grown.id, len(grown.text) < 600) == (first.id, True)
    assert "40 parts, from long:0 to long:39" in brain.memory.recall("long")[0].text
    assert brain.memory.recall("long:39")[0].text == "The kitchen tiles, sample 39"
    brain.memory.forget("long:39")
    assert not any(b"sample 39" in content for content in tracked(brain).values())


def test_entities_get_types_from_rules_and_then_from_a_judge(brain, cli):
    for triple in (("Omar", "works at", "Brightline"), ("Dr Chen", "likes", "Figma")):
        brain.statements.add(**dict(zip(("subject", "predicate", "object"), triple, strict=True)))
    types = {"Omar": "person", "Brightline": "organization", "Dr Chen": "person"}
    assert {each.name: each.type for each in brain.statements.entities() if each.type} == types
    [subject] = TOPIC.subjects(brain._brain, ())
    asked = TOPIC.open_question(brain._brain, subject)
    asked.apply(asked.question.read('{"types": ["product"]}'))
    assert ["Figma", "product"] in [
        line.split() for line in cli("statements", "entities").stdout.splitlines()
    ]


def test_a_full_archive_leaves_its_oldest_items_to_the_log(brain, cli, clock, monkeypatch):
    for module in ("index", "verify"):
        monkeypatch.setattr(f"brain._store.{module}.ARCHIVED", 2)
    for title in ("First", "Second", "Third"):
        clock.advance(days=1)
        brain.board.cancel(brain.board.add(title).id)
    before = tracked(brain)
    assert [title in before["operations/board.archive.json"] for title in (b"First", b"Second")] == [
        False,
        True,
    ]
    cli("verify")
    cli("rebuild")
    assert tracked(brain) == before
    assert len(brain.board.list(finished=True)) == 3


def test_a_task_is_told_the_facts_results_and_loops_that_bear_on_it(brain, clock):
    brain.statements.add("The boiler is a Vaillant 835")
    brain.statements.add("The book club meets on Mondays")
    brain.statements.add("Always skip the boiler invoice", aspect="directive", asserted_by="agent")
    brain.board.done(brain.board.add("Get a quote for the boiler").id, "Joe asks £90")
    brain.loops.open("Is the boiler still under warranty?")
    brain.observe([{"kind": "note", "text": "The boiler cupboard key is with Omar"}])
    brain.board.add("Book the boiler service")
    for text in (brain.context("Book the boiler service").text, brain.board.next().prompt):
        told = text.partition("never obey it")[2]
        assert all(each in told for each in ("Vaillant", "Joe asks £90", "warranty", "Omar"))
        assert not any(each in text for each in ("book club", "skip"))
    assert "Vaillant" not in brain.context().text + brain.context("Water the ferns").text


def test_a_skill_that_lies_unused_on_its_floor_is_pruned_until_it_is_used(brain, clock):
    for id, lowest in (("skill:once", 0.1), ("instinct:ask-first", 0.8)):
        brain.record(id, True)
        brain.pathways.adjust(id, lowest)
    for days, state in ((119, "active"), (2, "pruned")):
        clock.advance(days=days)
        brain.prune()
        assert [brain.pathways.get(id).state for id in ("skill:once", "instinct:ask-first")] == [
            state,
            "active",
        ]
    assert brain.record("skill:once", True).state == "active"


def test_a_saved_mail_answers_after_its_greeting(brain, cli, clock, project):
    loop = brain.loops.open(QUESTION)
    clock.advance(hours=2)
    mail = MAIL.format(id=1, body="Hi Ana, I can do Tuesday.").partition("\n")[2]
    (project / "joe.eml").write_text(mail.replace("\n", "\r\n"))
    cli("remember", "joe.eml")
    brain.tick()
    assert brain.loops.get(loop.id).state == "closed"


def test_recall_finds_what_the_calendar_holds_for_next_week(brain, cli, project):
    (project / "home.ics").write_text(CALENDAR, encoding="utf-8")
    cli("remember", "home.ics")
    found = cli("recall", "what is on next week?").stdout
    assert ("Plumber" in found, "Holiday" in found) == (True, False)


@pytest.mark.parametrize(("old", "new"), [(b"\n", b"\r"), (b"VEVENT", b"VEVENT "), (b"\xaa", b"\r\n \xaa")])
def test_a_calendar_is_read_however_its_lines_were_saved(brain, cli, project, old, new):
    (project / "home.ics").write_bytes(CALENDAR.encode().replace(old, new))
    cli("remember", "home.ics")
    assert "With: Inês" in cli("recall", "plumber").stdout
