import json
import shutil
from datetime import UTC, datetime

import pytest
from conftest import git, tracked

from brain import Brain, BrainError, BrainWarning, InputError

MBOX = """\
From ines@example.com Tue Feb 10 08:00:00 2026
From: =?utf-8?q?In=C3=AAs_Duarte?= <ines@example.com>
Date: Tue, 10 Feb 2026 09:00:00 +0100
Subject: Ferry times
Message-ID: <one@example.com>

The ferry leaves at seven.

From the pier it is a short walk.
>From there, take the stairs.

From omar@example.com Wed Feb 11 08:00:00 2026
From: omar@example.com
Date: Wed, 11 Feb 2026 10:00:00 +0000
Subject: Re: Ferry times
Message-ID: <two@example.com>
In-Reply-To: <one@example.com>
Content-Type: text/html; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

<style>p {color: red}</style><p>Meet at the caf=E9 &amp; bring tickets.</p>
"""
ISSUE = {
    "number": 12,
    "title": "Export drops the last row",
    "body": "Only when the file has no final newline.",
    "url": "https://example.com/acme/sheets/issues/12",
    "author": {"login": "ines"},
    "createdAt": "2026-02-01T10:00:00Z",
    "labels": [{"name": "bug"}],
    "comments": [{"id": "c1", "author": None, "body": "Same here.", "createdAt": "2026-02-02T10:00:00Z"}],
}


def found(brain, query, **options):
    return [hit.text for hit in brain.memory.recall(query, **options)]


def files_holding(brain, text):
    paths = (path for path in brain.path.rglob("*") if path.is_file() and ".git" not in path.parts)
    return [path.name for path in paths if text.encode() in path.read_bytes().lower()]


@pytest.fixture
def notes(project):
    (project / "notes").mkdir()
    (project / "notes/2026-02-14.md").write_text("--- \ntags: [garden]\n---\nPlanted the quince.\n")
    (project / "notes/bicycle.md").write_text("The chain needs oil.\n")
    return project / "notes"


def test_a_note_is_dated_by_its_name_and_labelled_by_its_tags(brain, notes):
    brain.memory.remember(notes, labels=["home"])

    [hit] = brain.memory.recall("quince", labels=["Garden"])

    assert (hit.text, hit.source) == ("Planted the quince.", "notes/2026-02-14.md")
    assert (hit.ts, hit.labels) == (datetime(2026, 2, 14, tzinfo=UTC), ("garden", "home"))
    assert found(brain, "bicycle") == ["The chain needs oil."]
    assert found(brain, "bicycle", labels=["garden"]) == []


def test_taking_a_source_again_adds_only_what_changed(brain, notes, clock):
    brain.memory.remember(notes)
    before, first_day = tracked(brain), clock.now
    clock.advance(days=1)
    (notes / "bicycle.md").write_bytes(b"\xef\xbb\xbfThe chain needs oil.\r\n\r\n")
    assert len(brain.memory.remember(notes).unchanged) == 2
    assert tracked(brain) == before

    (notes / "bicycle.md").write_text("The chain was replaced.")
    result = brain.memory.remember(notes)

    assert (len(result.added), len(result.changed), len(result.unchanged)) == (0, 1, 1)
    assert found(brain, "chain") == ["The chain was replaced."]
    assert found(brain, "chain", known_at=first_day) == ["The chain needs oil."]


def test_mail_keeps_its_sender_time_and_thread(brain, project):
    (project / "inbox.mbox").write_text(MBOX)

    first, reply = map(brain.memory.get, brain.memory.remember("inbox.mbox").added)

    assert (first.speaker, first.ts) == ("Inês Duarte", datetime(2026, 2, 10, 8, tzinfo=UTC))
    assert first.text.endswith("From the pier it is a short walk.\nFrom there, take the stairs.")
    assert reply.text == "Re: Ferry times\n\nMeet at the café & bring tickets."
    assert reply.session == first.session


@pytest.mark.parametrize("opening", ["From ", "From - ", "From - Tue Feb 10 08:00:00 2026"])
def test_thunderbirds_separators_part_messages_and_a_paragraph_does_not(brain, project, opening):
    body = "Open late.\n\nFrom 9:30 on, ring the bell.\nThanks"
    mails = (f"{opening}\nX-Mozilla-Status: 0001\nSubject: {subject}\n\n{body}\n\n" for subject in "AB")
    (project / "Inbox").write_bytes("".join(mails).replace("\n", "\r\n").encode())
    texts = [brain.memory.get(id).text for id in brain.memory.remember(project / "Inbox").added]
    assert texts == [f"A\n\n{body}", f"B\n\n{body}"]


def test_html_mail_keeps_all_that_a_reader_sees(brain, project):
    head = "From a@example.com Tue Feb 10 08:00:00 2026\nContent-Type: text/html\n\n"
    html = '<style>p{}</style><p>1 < 2 <a title="a>b">o</a>k</p>Then<table><tr><th>Day<th>Pier</table>'
    (project / "in.mbox").write_text(f"{head}{html}<style-guide>Last</style-guide>")
    [id] = brain.memory.remember(project / "in.mbox").added
    assert brain.memory.get(id).text == "1 < 2 ok\nThen\nDay\nPier\nLast"


def test_mail_keeps_every_inline_text_and_no_attachment(brain, project):
    def multipart(kind, *parts):
        body = "".join(f"--{kind}\nContent-Type: {part}\n" for part in parts)
        return f"multipart/{kind}; boundary={kind}\n\n{body}--{kind}--"

    parts = [
        multipart("alternative", "text/plain\n\n", "text/html\n\n<p>Before</p>"),
        "image/png\n\nxx",
        "text/plain\n\nAfter",
        "message/rfc822\n\nSubject: Old\n\nForwarded",
        "text/plain\nContent-Disposition: attachment\n\nAttached",
    ]
    (project / "a.eml").write_text(f"Subject: S\nContent-Type: {multipart('mixed', *parts)}\n")
    [id] = brain.memory.remember(project / "a.eml").added
    assert brain.memory.get(id).text == "S\n\nBefore\n\nAfter\n\nForwarded"


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (
            "METHOD:CANCEL BEGIN:VEVENT DTSTART:20260301 END:VEVENT",
            "Cancelled: Untitled: Sunday 1 March 2026",
        ),
        (
            "BEGIN:VTODO DTSTART:20260301 DUE:20260415 STATUS:COMPLETED END:VTODO",
            "Done: Untitled: Wednesday 15",
        ),
        ("BEGIN:VEVENT DTSTART:20260301 DURATION:P2D END:VEVENT", "2026 to Monday 2 March 2026"),
        (
            "BEGIN:VEVENT DTSTART:20260301 RRULE:FREQ=WEEKLY EXDATE:20260308 END:VEVENT",
            "Except: Sunday 8 March",
        ),
    ],
)
def test_a_calendar_says_what_is_off_due_or_done(brain, project, lines, text):
    (project / "a.ics").write_text("\n".join(["BEGIN:VCALENDAR", *lines.split(), "END:VCALENDAR"]))
    [id] = brain.memory.remember(project / "a.ics").added
    assert text in brain.memory.get(id).text


def test_issues_come_through_a_pipe_and_a_new_comment_is_all_that_is_added(brain, cli):
    added = cli.json("remember", "-", input=json.dumps([ISSUE]))["added"]
    later = ISSUE | {"comments": [*ISSUE["comments"], {"id": "c2", "body": "Fixed in 2.1."}]}

    again = cli.json("remember", "-", input=json.dumps([later], indent=2))

    issue = brain.memory.get(added[0])
    assert (issue.speaker, issue.source, issue.labels) == ("ines", ISSUE["url"], ("github", "bug"))
    assert issue.text.startswith("#12 Export drops the last row")
    assert again["unchanged"] == added
    assert [brain.memory.get(id).text for id in again["added"]] == ["Fixed in 2.1."]


def test_an_old_export_does_not_undo_a_newer_one(brain):
    old, new = {"id": "m1", "text": "Lunch at noon"}, {"id": "m1", "text": "Lunch at one"}
    brain.memory.ingest([old, new])

    assert brain.memory.ingest([old]).unchanged == ["m1"]
    assert found(brain, "lunch") == ["Lunch at one"]


def test_a_damaged_line_is_skipped_and_named(brain, project, cli):
    lines = ['{"id": "a", "text": "one"}', "", '{"text": "tw', '{"text": "three", "ts": "soon"}']
    (project / "chat.jsonl").write_text("\n".join(lines))

    result = cli("remember", "chat.jsonl")

    assert result.stdout == "Remembered 1 episode: a\n"
    assert "line 3: not JSON" in result.stderr
    assert "line 4: `ts` is 'soon'" in result.stderr


def test_messages_of_transcripts_are_taken_only_on_request(brain, cli):
    message = {"kind": "message", "id": "m1", "speaker": "agent", "text": "The cache key ignores the locale."}
    brain.observe([message, {"kind": "command", "command": "ls cache"}])
    brain.tick()
    assert found(brain, "locale") == []

    assert cli.json("remember", "--transcripts")["added"] == ["m1"]
    assert found(brain, "locale") == [message["text"]]


def test_what_cannot_be_read_is_refused_with_its_cause(brain, project, cli):
    (project / "wide.md").write_text("Hello", encoding="utf-16")
    (project / "settings.json").write_text('{"theme": "dark"}')
    (project / "saved.mbox").write_text("Subject: not a mailbox")
    before = tracked(brain)

    assert "an mbox file begins" in cli("remember", "saved.mbox", status=2).stderr
    assert "no file or folder notes.md" in cli("remember", "notes.md", status=2).stderr
    assert "not text in UTF-8" in cli("remember", "wide.md", status=2).stderr
    assert "needs `text`" in cli("remember", "settings.json", status=2).stderr
    with pytest.raises(InputError, match=r"Episode 2: .*1,000,000"):
        brain.memory.ingest([{"text": "fine"}, {"text": "x" * 1_000_001}])
    assert tracked(brain) == before


def test_two_sources_that_share_an_id_are_pointed_out(brain):
    brain.memory.ingest([{"id": 1, "text": "From the chat", "source": "chat"}])

    with pytest.warns(BrainWarning, match="another source"):
        brain.memory.ingest([{"id": 1, "text": "From the wiki", "source": "wiki"}])


def test_a_dry_run_keeps_nothing(brain, notes, cli):
    before = tracked(brain)

    assert "Remembered 2 episodes" in cli("remember", "notes", "--dry-run").stdout
    assert tracked(brain) == before
    assert found(brain, "quince") == []


def test_the_log_holds_no_text_and_no_file_holds_a_secret(brain):
    brain.memory.ingest([{"text": "The kiln's login: password=glaze-2026"}])

    assert "kiln" not in "".join(path.read_text() for path in brain.path.glob("mutations/*.jsonl"))
    assert files_holding(brain, "glaze") == []


def test_what_is_forgotten_leaves_the_files_and_the_index_and_stays_away(brain, notes, cli):
    brain.memory.remember(notes)
    (notes / "2026-02-14.md").write_text("Planted the quince and a medlar.")
    [id] = brain.memory.remember(notes).changed

    said = cli("forget", id[:6]).stdout

    assert "The log keeps" in said
    assert "Git keeps" in said
    assert files_holding(brain, "quinc") == files_holding(brain, "medlar") == []
    shutil.copy(notes / "2026-02-14.md", notes / "renamed.md")
    shutil.rmtree(brain.path / "local")
    reopened = Brain.open()
    assert len(reopened.memory.remember(notes).forgotten) == 2
    assert found(reopened, "quince") == []
    assert id in reopened.memory.remember(notes, revive=True).added
    assert reopened.memory.get(id).text == "Planted the quince and a medlar."


def test_forgetting_retires_what_came_from_the_episode(brain, clock):
    [id] = brain.memory.ingest([{"text": "Omar said that he is moving to Porto."}]).added
    fact = brain.statements.add(subject="Omar", predicate="lives in", object="Porto", episode=id)
    then = clock.now
    clock.advance(days=1)

    result = brain.memory.forget(id)

    assert result.statements == [fact.id]
    assert "wording of 1 retired statement" in result.remains[0]
    assert brain.statements.get(fact.id).state == "retired"
    assert not [name for name, held in tracked(brain).items() if b"Porto" in held and "mutations" not in name]
    assert (
        found(brain, "Omar") == found(brain, "Omar", as_of=then) == found(brain, "Omar", known_at=then) == []
    )


def test_a_merge_that_brings_a_forgotten_line_back_does_not_revive_it(brain, tmp_path):
    brain.memory.ingest([{"id": "private", "text": "The safe is behind the heron."}])
    brain.tick()
    git(tmp_path, "clone", "-q", brain.path, "other")
    other = Brain.open(tmp_path / "other")
    assert found(other, "heron")
    for each in (brain, other):
        each.memory.ingest([{"id": "both", "text": "Both heard about the otter."}])
    other.memory.ingest([{"id": "theirs", "text": "Only one heard about the otter cubs."}])
    taken = other.statements.add("A picture hides the safe", episode="private")
    brain.memory.forget("private")
    for each in (brain, other):
        each.tick()

    git(other.path, "pull", "-q", "--no-rebase", "--no-edit")

    assert "2026-03.jsonl" in files_holding(other, "heron")
    assert found(other, "heron") == []
    assert files_holding(other, "heron") == []
    assert sorted(hit.id for hit in other.memory.recall("otter")) == ["both", "theirs"]
    assert found(other, "picture") == []
    other.tick()
    assert other.statements.get(taken.id).state == "retired"


def test_a_tick_removes_a_forgotten_line_that_a_checkout_restored(brain):
    brain.memory.ingest([{"id": "private", "text": "The safe is behind the heron."}])
    brain.tick()
    brain.memory.forget("private")
    git(brain.path, "checkout", "--", "memory")

    brain.tick()

    assert files_holding(brain, "heron") == []


def test_a_line_edited_by_hand_is_followed_and_a_torn_one_is_named(brain):
    brain.memory.ingest([{"text": "The meeting is in Ghent."}])
    path = brain.path / "memory/episodes/2026-03.jsonl"
    path.write_text(path.read_text().replace("Ghent", "Bruges") + '{"id":"torn","te')

    with pytest.warns(BrainWarning, match="2026-03.jsonl, line 2"):
        assert found(brain, "meeting") == ["The meeting is in Bruges."]


def test_a_given_label_lasts_until_others_are_given(brain, project):
    note = project / "kiln.md"
    note.write_text("---\ntags: clay\n---\nThe kiln cracked.")
    [id] = brain.memory.remember(note, labels=["studio"]).added
    assert brain.memory.remember(note).unchanged == [id]
    note.write_text("---\ntags: glaze\n---\nThe kiln is mended.")
    assert brain.memory.remember(note).changed == [id]
    assert brain.memory.get(id).labels == ("glaze", "studio")
    brain.memory.remember(note, labels=["shed"])
    assert brain.memory.get(id).labels == ("glaze", "shed")
    assert brain.history.verify().warnings == []


def test_verify_names_text_that_was_edited_or_lost(brain):
    incoming = [
        {"id": "a", "text": "Dated heron", "ts": "2026-03-01T10:00:00.25+01:00"},
        {"id": "b", "text": "Egret"},
    ]
    brain.memory.ingest(incoming)
    assert brain.history.verify().warnings == []
    month = brain.path / "memory/episodes/2026-03.jsonl"
    month.write_text(month.read_text().splitlines()[0].replace("heron", "stork") + "\n")
    lost, edited = brain.history.verify().warnings
    assert "lacks the text of 1 episode (b)" in lost
    assert "hash for 1 episode (a)" in edited


def test_remembering_again_puts_back_text_that_the_files_lack(brain):
    incoming = [{"id": "a", "text": "The heron is back."}]
    brain.memory.ingest(incoming)
    month = brain.path / "memory/episodes/2026-03.jsonl"
    month.unlink()
    month.with_name("2026-01.jsonl").symlink_to("nowhere")
    assert found(brain, "heron") == []
    assert brain.memory.ingest(incoming).added == ["a"]
    assert brain.memory.get("a").text == "The heron is back."


@pytest.mark.parametrize("junk", ["<a ", "<!-- ", '<a b=">', "<style ", "&#1111111111"])
def test_mail_with_markup_that_never_closes_is_read(brain, project, junk):
    head = "From a@example.com Tue Feb 10 08:00:00 2026\nContent-Type: text/html\n\n"
    (project / "in.mbox").write_text(f"{head}<p>Heron</p><p>&#{'1' * 5000}{junk * 50_000}")
    [id] = brain.memory.remember(project / "in.mbox").added
    assert brain.memory.get(id).text.startswith("Heron")


def test_text_is_not_appended_through_a_link(brain, home):
    (home / "profile").write_text("mine\n")
    (brain.path / "memory/episodes").mkdir(parents=True)
    (brain.path / "memory/episodes/2026-03.jsonl").symlink_to(home / "profile")
    with pytest.raises(BrainError, match="is a link"):
        brain.memory.ingest([{"text": "The heron is back."}])
    assert (home / "profile").read_text() == "mine\n"
