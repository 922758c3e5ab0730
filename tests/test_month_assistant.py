"""An always-on assistant's month, and its year. The quiet heartbeats are thinned out to keep this quick."""

import json
import shutil
from datetime import timedelta

import pytest
from conftest import START, git, tracked

from brain import Brain

BACKUP = '[ -e full ] && { echo "rsync: No space left on device" >&2; exit 11; }; echo saved'
AGENT = (
    """sh -c 'case "$(tail -n 5)" in *certificate*) echo Renewed;; *) echo No scanner found; exit 1;; esac'"""
)


class Assistant:
    def __init__(self, cli, clock):
        self.cli, self.clock = cli, clock

    def beat(self, **later):
        """What the next heartbeat has to say, before its self-check."""
        self.clock.advance(**later or {"minutes": 30})
        return self.cli("heartbeat").stdout.partition("Pathways in use")[0]

    def night(self):
        self.clock.advance(hours=23, minutes=30)
        self.cli("exec", "reflex:backup", "--", "sh", "-c", BACKUP, status=(0, 11))
        return self.beat()

    def briefing(self):
        return self.cli("context").stdout


@pytest.fixture
def me(brain, cli, clock):
    return Assistant(cli, clock)


def test_a_month(me, brain, cli, project, tmp_path):
    settling_in(me, cli)
    the_disk_fills(me, cli, project)
    working_the_board(me, cli)
    a_second_machine(brain, cli, tmp_path)
    for _ in range(10):
        me.night()
    assert brain.pathways.get("reflex:backup").weight > 0.35
    assert "No space left" not in me.briefing().partition("## Latest reflection")[0]
    an_idle_week(me, brain)
    cli("verify")
    assert git(brain.path, "status", "--porcelain") == ""


def settling_in(me, cli):
    assert me.beat() == "Nothing new.\n"
    cli("record", "habit:ask-before-sending", "true", "Asked before mailing the landlord")
    cli("habits", "set", "communication.tone", "brief")
    cli("habits", "set", "lifestyle.wakes", "07:00", "--learned-by", "inference")
    cli("statements", "add", "-s", "Maria", "-p", "works at", "-o", "Acme", "--valid-at", "2024-03-01")
    hint = cli("statements", "add", "Never call before nine", "--aspect", "directive").stdout
    assert "nine" not in me.briefing()
    cli(*hint.rpartition(": brain ")[2].split())
    assert all(said in me.briefing() for said in ("Never call before nine", "tone: brief"))
    assert "07:00" not in me.briefing()
    cli("remember", "The dentist moved the appointment to Friday")
    (question,) = cli.json("ask", "--kind", "statements")
    found = {"evidence": 1, "text": "The dentist is on Friday", "aspect": "task"}
    found |= dict.fromkeys(["subject", "predicate", "object", "valid_from"])
    cli("answer", question["id"], json.dumps({"statements": [found]}))
    assert "The dentist is on Friday" in cli("recall", "when is the dentist?").stdout
    assert [me.night(), me.night()] == ["Nothing new.\n"] * 2
    assert "0.30 → 0.35" in me.night()


def the_disk_fills(me, cli, project):
    cli("loops", "open", "Why does the thermostat reset to 16 degrees?")
    (project / "full").touch()
    assert me.night().count("reflex:backup  failed: exit 11: rsync: No space left") == 1
    assert me.beat() == "Nothing new.\n"
    assert me.briefing().count("No space left") == 1
    assert cli("pulse", "--mode", "anxious").stdout.count("1 failure") == 1
    cli("pulse", "--mode", "anxious", status=1)
    (project / "full").unlink()
    cli("note", "Fixed the thermostat resetting to 16 degrees: the eco schedule was on")
    cli("record", "reflex:timing", "false", "too noisy: woke me for a parcel")
    news = me.night()
    assert all(said in news for said in ("answered by note", "URGENT 0.7 → 0.75"))
    assert "reflect" not in news


def working_the_board(me, cli):
    cli("board", "add", "Renew the certificate")
    cli("board", "add", "Scan the letters")
    assert cli("run", "--if-pulse", "--agent", AGENT, status=0).stdout.count("Scan the letters") == 1
    assert "Scan the letters: No scanner found" in me.briefing()
    assert "Result: Renewed" in cli("recall", "certificate").stdout
    assert "Renew the certificate" in me.beat(minutes=5)
    assert cli("run", "--if-pulse", "--agent", AGENT).stdout == ""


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
    for _ in range(14):
        me.beat(hours=12)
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


def test_a_year_of_steady_use_stays_bounded(brain, clock):
    shutil.rmtree(brain.path / ".git")  # Commits would be most of the time that this takes.
    (brain.path / "config.yaml").write_text("reflections: {keep: 5}\n")
    sizes = []
    for week in range(52):
        clock.set(START + timedelta(weeks=week))
        live_a_week(Brain.open(brain.path), clock, week)
        if week in (34, 51):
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
    for _ in range(2):
        clock.advance(days=3)
        assert brain.heartbeat().errors == []
    brain.pulse.check()
    brain.context()


def live_sizes(brain):
    """Everything but the history: the log, the episodes, the archives, and the indexes of those."""
    history = ("mutations", "episodes", "archive", "pruned", ".sqlite")
    sizes = {}
    for path in brain.path.rglob("*"):
        name = path.relative_to(brain.path).as_posix()
        if path.is_file() and not any(word in name for word in history):
            name = "local/activity" if name.startswith("local/activity/") else name
            sizes[name] = sizes.get(name, 0) + path.stat().st_size
    return sizes
