"""An always-on assistant's month, through the real commands. Quiet heartbeats are left out, for speed."""

import json
import shutil
from datetime import timedelta

import pytest
import yaml
from conftest import START, git, tracked

from brain import Brain

AGENT = (
    """sh -c 'case "$(tail -n 5)" in *certificate*) echo Renewed;; *) echo No scanner found; exit 1;; esac'"""
)
INVOICES = "Attach each invoice as a PDF when you send it, since Acme cannot open links"
PARCELS = "Book the parcel pickup by phone"


class Assistant:
    """The owner's machine: cron jobs at night, and an agent that works by day. Day 1 is a Monday."""

    def __init__(self, cli, clock):
        self.cli, self.clock, self.day = cli, clock, 0

    def live_until(self, last_day):
        for self.day in range(self.day + 1, last_day + 1):  # noqa: B020
            self.clock.set(START + timedelta(days=self.day - 1, hours=-6))
            self.run_jobs()
            self.clock.advance(hours=6)
            if self.day % 2 == 0:
                self.book_a_table(calendar_first=self.day % 6 != 0)
            if self.day % 7 == 5:
                self.file_expenses()
            if 3 <= self.day <= 12:
                self.cli("review")

    def run_jobs(self):
        self.job("reflex:fetch-mail")
        self.job("reflex:backup", "rsync: No space left on device" if self.day >= 28 else "")
        self.job("reflex:bank-export", "503: closed for maintenance" if self.day % 7 == 1 else "")
        if self.day <= 24:
            self.job("reflex:photo-sync")

    def job(self, id, error=""):
        script = f"echo '{error}' >&2; exit 1" if error else "echo done"
        self.cli("exec", id, "--", "sh", "-c", script, status=int(bool(error)))

    def book_a_table(self, calendar_first):
        if calendar_first:
            self.cli("record", "habit:check-calendar", "true", "Read the family calendar first")
        note = "Confirmed for two" if calendar_first else "It clashed with the school play"
        self.cli("record", "skill:book-table", calendar_first, note)

    def file_expenses(self):
        week = f"2026-W{10 + self.day // 7}"
        steps = [f"receipts export --week {week}", "ls", f"ledger add {week}.csv", "ledger report --mail"]
        events = [
            {"kind": "command", "session": week, "command": step, "ok": True}
            | {"ts": (self.clock() + timedelta(seconds=at)).isoformat()}
            for at, step in enumerate(steps)
        ]
        self.cli("import", "-", input="\n".join(map(json.dumps, events)))

    def errand(self, title, ending, words):
        self.cli("board", ending, self.cli.json("board", "add", title)["id"], words)

    def beat(self, **later):
        """What the next heartbeat has to say, before its self-check."""
        self.clock.advance(**later or {"minutes": 31})
        return self.cli("heartbeat").stdout.partition("Pathways in use")[0]

    def briefing(self, section=""):
        text = self.cli("context").stdout
        return text.partition(f"## {section}")[2].partition("\n## ")[0] if section else text

    def waiting(self, kind):
        return [each for each in self.cli.json("inbox", "list") if each["kind"] == kind]


@pytest.fixture
def me(brain, cli, clock):
    return Assistant(cli, clock)


def test_a_month(me, brain, cli, tmp_path):
    me.live_until(2)
    settling_in(me, cli)
    print(me.briefing())  # `pytest -s` shows what the month has taught.
    me.live_until(4)
    reflecting(me, cli)
    me.live_until(9)
    working_the_board(me, cli)
    one_way_in(me, cli)
    me.live_until(16)
    adjustments_meet_their_work(me, cli)
    me.live_until(27)
    a_routine_becomes_a_skill(me, brain, cli)
    the_disk_fills(me, cli)
    print(me.briefing())
    day_thirty(me, cli)
    a_second_machine(brain, cli, tmp_path)
    an_idle_week(me, brain)
    cli("verify")
    assert git(brain.path, "status", "--porcelain") == ""


def settling_in(me, cli):
    cli("habits", "set", "communication.tone", "brief")
    cli("habits", "set", "lifestyle.wakes", "07:00", "--learned-by", "inference")
    cli("statements", "add", "-s", "Maria", "-p", "works at", "-o", "Acme", "--valid-at", "2024-03-01")
    hint = cli("statements", "add", "Never call before nine", "--aspect", "directive").stdout
    assert "nine" not in me.briefing()
    cli(*hint.rpartition(": brain ")[2].split())
    assert all(said in me.briefing() for said in ("Never call before nine", "tone: brief"))
    cli("inbox", "approve", me.waiting("habit")[0]["id"], "--yes")
    assert "07:00" not in me.briefing()
    cli("remember", "The dentist moved the appointment to Friday")
    (question,) = cli.json("ask", "--kind", "statements")
    found = {"evidence": 1, "text": "The dentist is on Friday", "aspect": "task"}
    found |= dict.fromkeys(["subject", "predicate", "object", "valid_from"])
    cli("answer", question["id"], json.dumps({"statements": [found]}))
    assert "The dentist is on Friday" in cli("recall", "when is the dentist?").stdout
    me.beat()
    assert me.beat() == "Nothing new.\n"


def reflecting(me, cli):
    for adjustment in (INVOICES, PARCELS):
        cli("reflect", "-", input=json.dumps({"adjustments": [adjustment]}))
    assert all(f'"Next time: {each}"' in me.briefing("Adjustments") for each in (INVOICES, PARCELS))


def working_the_board(me, cli):
    cli("board", "add", "Renew the certificate")
    letters = cli.json("board", "add", "Scan the letters")["id"]
    assert cli("run", "--agent", AGENT, status=0).stdout.count("Scan the letters") == 1
    assert "No scanner found" in me.briefing("Scars")
    assert "Result: Renewed" in cli("recall", "certificate").stdout
    cli("board", "done", letters, "The scanner sleeps: wake it from the printer's panel first")
    assert "Renew the certificate" in me.beat()


def one_way_in(me, cli):
    cli("loops", "open", "When is the plumber coming?")
    boiler = cli.json("board", "add", "Book the boiler service")["id"]
    cli("board", "wait", boiler, "Is Tuesday all right?", "--for", "Dana")
    me.clock.advance(minutes=1)
    cli("note", "The plumber confirmed Tuesday")
    me.beat()
    assert cli.json("loops", "list") == []
    assert "The plumber confirmed Tuesday" in cli("context", "--for", "let the plumber in").stdout
    assert "for Dana: Is Tuesday all right?" in me.briefing()
    cli("inbox", "edit", boiler, "Only after ten", "--yes")
    assert "Only after ten" in cli("board", "next").stdout
    cli("board", "done", boiler, "Booked for eleven")


def adjustments_meet_their_work(me, cli):
    for client in ("Acme", "Globex", "Initech"):
        me.errand(f"Send the invoice to {client}", "done", "Sent")
        cli("record", "skill:parcel-pickup", "false", "Nobody answered")
    me.beat()
    assert PARCELS not in me.briefing()
    assert "failed 3 of the last 3" in cli("log", "--type", "disprove").stdout
    assert "worked 3 of 3 times since" in me.briefing("Adjustments")
    assert INVOICES not in me.briefing("Instructions")
    cli("inbox", "approve", me.waiting("adjustment")[0]["id"], "--yes")


def a_routine_becomes_a_skill(me, brain, cli):
    me.beat()
    (skill,) = me.waiting("skill")
    assert not list(brain.path.glob("skills/*/SKILL.md"))
    cli("inbox", "approve", skill["id"], "--yes")
    (path,) = brain.path.glob("skills/*/SKILL.md")
    _, header, body = path.read_text().split("---\n")
    assert yaml.safe_load(header)["name"] == path.parent.name
    assert "receipts export --week <value>" in body


def the_disk_fills(me, cli):
    assert "Rely on the job reflex:backup" in me.briefing("Proven")
    me.live_until(29)
    cli("pulse", status=(0, 1))
    me.live_until(30)
    assert "reflex:backup has failed its last 3 runs" in cli("pulse").stdout
    assert me.beat().count("failed: exit 1: rsync: No space left") == 1
    cli("pulse", status=1)


def day_thirty(me, cli):
    scars, proven = me.briefing("Scars"), me.briefing("Proven")
    assert INVOICES in me.briefing("Instructions")
    assert "wake it from the printer's panel" in me.briefing("Adjustments")
    assert "Fix the job reflex:backup" in scars
    assert "reflex:photo-sync" in scars.partition("overdue")[0]
    assert "overdue" in cli("status").stdout
    assert "reflex:bank-export fails on Mondays" in scars
    assert [job for job in ("fetch-mail", "backup", "photo-sync") if job in proven] == ["fetch-mail"]
    assert "When you do skill:book-table, see to habit:check-calendar" in proven
    assert "habit:check-calendar" in cli("why", "skill:book-table").stdout
    assert "SKILL.md" in proven
    assert len(me.briefing()) <= 4_500


def a_second_machine(brain, cli, tmp_path):
    git(tmp_path, "init", "--quiet", "--bare", "--initial-branch=main", "remote.git")
    cli("sync", tmp_path / "remote.git")
    git(tmp_path, "clone", "--quiet", "remote.git", "laptop")
    laptop = Brain.init(tmp_path / "laptop")
    assert laptop.board.next().task is None  # Nobody has accepted it there.
    laptop.statements.add(subject="Maria", predicate="works at", object="Globex")
    laptop.reflexes.tune("timing", "missed")
    cli("reflex", "tune", "timing", "too noisy")
    for each in (laptop, brain, laptop):
        each.history.sync()
    assert tracked(laptop) == tracked(brain)
    assert "before that Acme" in cli("recall", "where does Maria work?").stdout


def an_idle_week(me, brain):
    me.beat(days=1)  # The last batch of work is reflected on.
    before, logged = tracked(brain), len(brain.history.log())
    for _ in range(4):
        me.beat(days=2)
    week = brain.history.log()[logged:]
    assert {"decay"} <= {each.type for each in week} <= {"decay", "prune"}
    changed = {name for name, content in tracked(brain).items() if content != before.get(name)}
    assert {name for name in changed if not name.startswith("mutations/")} <= {
        "weights/pathways.json",
        "weights/pruned.json",
    }
    before = tracked(brain)
    assert me.beat() == "Nothing new.\n"
    assert tracked(brain) == before


@pytest.mark.slow
def test_a_year_of_steady_use_stays_bounded(brain, clock):
    shutil.rmtree(brain.path / ".git")  # Commits would be most of the time that this takes.
    (brain.path / "config.yaml").write_text("reflections: {keep: 5}\npathways: {decay_by: 0.1}\n")
    sizes = []
    for week in range(0, 53, 2):
        clock.set(START + timedelta(weeks=week))
        live_a_week(Brain.open(brain.path), clock, week)
        if week in (34, 52):
            sizes.append(live_sizes(brain))
    earlier, later = sizes
    assert {"BRAIN.md", "weights/pathways.json", "weights/lessons.json", "local/activity"} <= later.keys()
    grown = {
        name: (earlier.get(name), size)
        for name, size in later.items()
        if size > 1.3 * earlier.get(name, 0) + 50
    }
    assert grown == {}


def live_a_week(brain, clock, week):
    """Everything is new each week, so nothing stays small by being the same."""
    name = "".join("bcdfghjklm"[int(digit)] * 3 for digit in f"{week:02}")
    failure = {"kind": "command", "command": name, "ok": False, "output": f"{name}: command not found"}
    brain.observe(
        [failure | {"session": name}, {"kind": "note", "text": f"Watered the plants in week {week}"}]
    )
    brain.record("reflex:backup", ok=True)
    brain.record(f"habit:{name}", ok=False, note="It went wrong")
    brain.habits.set(f"lifestyle.{name}", "perhaps", learned_by="inference")
    brain.loops.open(f"Where is {name}?")
    brain.board.done(brain.board.add(f"Tidy up {name[::-1]}").id)
    clock.advance(days=3)
    assert brain.heartbeat().errors == []
    brain.pulse.check()
    brain.context()


def live_sizes(brain):
    """Everything but the history: the log, the episodes, the archives, and the indexes of those."""
    history = ("mutations", "episodes", "archive", "pruned", ".sqlite")
    history += ("machine-lessons", "local/recipes", "costs", "occurrences", "failures")  # A line a mistake.
    sizes = {}
    for path in brain.path.rglob("*"):
        name = path.relative_to(brain.path).as_posix()
        if path.is_file() and not any(word in name for word in history):
            name = "local/activity" if name.startswith("local/activity/") else name
            sizes[name] = sizes.get(name, 0) + path.stat().st_size
    return sizes
