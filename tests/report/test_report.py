import json
import re
import shlex
import shutil
from datetime import timedelta
from html import unescape
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest
from conftest import START, git, tracked

from brain import Brain

SECTIONS = (
    "costs inbox mistakes lessons guidelines repairs recipes "
    "weights pressure loops insights board briefing log"
).split()
TRAP = """</title></script></pre>"'><img src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}&amp;"""


class Page(HTMLParser):
    """What a reader gets from a report: the text of each part, the tooltips, and every tag."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.tips, self._texts, self._part = [], [], {}, "head"
        self.feed(html)

    def __getitem__(self, part):
        return " ".join(self._texts[part].split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag in ("section", "header", "footer"):
            self._part = dict(attributes).get("id", tag)

    def handle_data(self, data):
        if self._part != "head" and self.tags[-1][0] == "title" and data.strip():
            self.tips.append(data.strip().split("\n"))
        self._texts[self._part] = self._texts.get(self._part, "") + data


def python_call(when, works=False):
    outcome = {"exit_code": 0} if works else {"exit_code": 127, "output": "zsh: command not found: python"}
    command = "python3 manage.py check" if works else "python manage.py check"
    return {"kind": "command", "ts": when.isoformat(), "session": f"{when:%j}", "command": command} | outcome


def days_of_failures(*days):
    return [python_call(START + timedelta(days=day)) for day in days]


def add_by_hand(path, key, items):
    path.parent.mkdir(exist_ok=True)
    document = json.loads(path.read_text()) if path.exists() else {key: {}}
    document[key] |= items
    path.write_text(json.dumps(document))


def trap(field):
    return f"{field}{TRAP}"


# For each part of the page, the fields that are shown there.
TRAPPED = {
    "costs": ["summary"],
    "lessons": ["lesson", "summary", "fix", "code", "call"],
    "guidelines": ["rule", "check"],
    "repairs": ["summary"],
    "recipes": ["recipe", "command"],
    "weights": ["pathway", "note"],
    "pressure": ["message"],
    "loops": ["loop", "question", "answer", "quote", "kind", "reason"],
    "insights": ["insight", "finding", "example"],
    "board": ["task", "title", "notes", "failure", "result"],
    "inbox": ["title"],
    "briefing": ["summary", "identity"],
    "log": ["lesson", "pathway", "note"],
}


@pytest.fixture
def hostile(tmp_path, clock):
    """A brain as it might arrive by `git clone`, with markup in every text and every id."""
    brain, now = Brain.init(tmp_path / "<img src=x onerror=alert(3)>" / ".brain"), START.isoformat()
    brain.record(trap("pathway"), False, trap("note"))
    summary = f"{trap('summary')} `{trap('code')}` \u202e\x1b[2J\x00{'W' * 500}"
    lesson = {"summary": summary, "fix": trap("fix"), "failed_before": 9, "chances_before": 9}
    lesson |= {"last_failed": now, "prevented": 2}
    add_by_hand(brain.path / "weights/lessons.json", "lessons", {trap("lesson"): lesson})
    add_by_hand(
        brain.path / "weights/recipes.json", "recipes", {trap("recipe"): {"command": trap("command")}}
    )
    rule = {"text": trap("rule"), "check": {"never": trap("check")}}
    add_by_hand(brain.path / "habits/guidelines.json", "guidelines", {"rule": rule})
    match = {field: trap(field) for field in ("event", "kind", "quote", "reason")}
    matches = [match | {"ts": now, "score": 1, "verdict": "related"}]
    loop = {"question": trap("question"), "matches": matches}
    closed = {"question": "W" * 300, "answer": trap("answer"), "state": "closed"}
    add_by_hand(brain.path / "loops/loops.json", "loops", {trap("loop"): loop, "closed": closed})
    examples = [{"event": "e", "ts": now, "quote": trap("example")}]
    insight = {"kind": "pattern", "text": trap("finding"), "examples": examples}
    add_by_hand(brain.path / "operations/insights.json", "insights", {trap("insight"): insight})
    task = {
        "title": trap("title"),
        "notes": trap("notes"),
        "lastFailure": trap("failure"),
        "state": "proposed",
    }
    done = {"title": "W" * 300, "result": trap("result"), "state": "done"}
    add_by_hand(brain.path / "operations/board.json", "tasks", {trap("task"): task, "done": done})
    (brain.path / "identity").mkdir(exist_ok=True)
    (brain.path / "identity/me.md").write_text(trap("identity"))
    brain.observe([python_call(START) | {"command": f"python a.py # {trap('call')}"}])
    brain.tick()
    clock.advance(hours=1)
    brain.observe({"id": id, "kind": "message", "speaker": "user", "text": trap("message")} for id in "ab")
    return brain


def test_every_stored_text_stays_text(hostile):
    html = hostile.report()
    page = Page(html)

    for part, fields in TRAPPED.items():
        assert [field for field in fields if trap(field) not in page[part]] == [], part
    assert "<img src=x onerror=alert(3)>" in page["header"]
    assert [tag for tag, _ in page.tags if tag in ("script", "img")] == ["script"]
    assert not [name for _, attributes in page.tags for name in attributes if name.startswith("on")]
    assert not {"\u202e", "\x1b", "\x00"} & set(html)


def test_it_refers_to_nothing_outside_itself(hostile):
    tags = Page(hostile.report()).tags
    links = {each[name] for _, each in tags for name in ("href", "src") if name in each}
    [policy] = [each["content"] for _, each in tags if each.get("http-equiv") == "Content-Security-Policy"]

    ids = [each["id"] for _, each in tags if "id" in each]
    assert {unquote(link) for link in links} <= {f"#{id}" for id in ids}
    assert links > {f"#{section}" for section in SECTIONS}
    assert len(ids) == len(set(ids))
    assert policy.startswith("default-src 'none';")
    assert "unsafe" not in policy


def test_an_empty_brain_has_every_section_and_says_how_to_begin(brain):
    page = Page(brain.report())

    assert [each["id"] for tag, each in page.tags if tag == "section"] == SECTIONS
    assert "brain import" in page["header"]
    assert "brain record" in page["weights"]
    assert "of 3,000 tokens" in page["briefing"]


def test_mistakes_are_counted_by_day_and_by_whether_the_agent_was_told(brain, clock):
    clock.advance(days=1, hours=1)
    brain.observe(days_of_failures(0, 1))
    brain.tick()
    clock.advance(hours=46)
    brain.context()
    clock.advance(hours=2)
    brain.observe([*days_of_failures(3), python_call(clock() - timedelta(minutes=59), works=True)])
    brain.tick()

    page = Page(brain.report())

    assert "Mistakes have cost 1 min, 3 calls." in page["header"]
    assert "rarer" not in page["header"]
    assert ["2 Mar 2026", "First time: 1"] in page.tips
    assert ["3 Mar 2026", "Repeated, not yet told: 1"] in page.tips
    assert ["4 Mar 2026", "No lesson came up"] in page.tips
    assert ["5 Mar 2026", "Repeated after being told: 1", "Went right: 1"] in page.tips
    assert "2 of 2 failed" in page["lessons"]
    assert "1 of 2 failed too early to tell" in page["lessons"]


def test_after_an_import_it_shows_cost_and_agrees_with_status_and_lessons(brain, cli, clock):
    clock.advance(days=20)
    slow = {"command": "pip install flask", "output": "zsh: command not found: pip", "duration_ms": 90_000}
    brain.observe([*days_of_failures(0, 1, 2), *(each | slow for each in days_of_failures(3, 4))])
    brain.tick()

    page, status, lessons = Page(brain.report()), brain.status(), brain.lessons.list()

    assert "Mistakes have cost 3 min, 5 calls. The agent was never told" in page["header"]
    assert all(gauge.text in page["header"] for gauge in status.gauges)
    assert "First time 2 Repeated, not yet told 3 " in page["mistakes"]
    shown = [each["id"].removeprefix("item-") for tag, each in page.tags if tag == "li" and "id" in each]
    assert shown == [each.id for each in status.recurring] == [each.id for each in lessons]
    assert [str(each.cost) for each in lessons] == ["3 min, 2 calls", "3 calls"]
    assert "3 min, 2 calls 2 failures in 2 sessions" in page["lessons"]
    assert "Since" not in page["lessons"]
    assert "python manage.py check 4 Mar 2026, 09:00 zsh: command not found: python" in page["lessons"]
    assert "2026-03-03 09:00 failed lesson python" in page["log"]
    assert "2026-03-22" not in page["log"].partition("reflect")[2].partition("tick")[2]
    assert "2026-03-03 09:00  Mistake" in cli("why", lessons[1].id).stdout
    assert "No pathway yet" in page["weights"]


def test_every_command_that_it_offers_for_an_item_works(hostile, cli, monkeypatch):
    monkeypatch.setenv("BRAIN_ROOT", str(hostile.path))
    blocks = re.findall(r'<p class="commands">(.*?)</p>', hostile.report(), re.S)
    lines = [unescape(each) for block in blocks for each in re.findall("<code>(.*?)</code>", block)]

    for _, group, *words in map(shlex.split, lines):
        cli(group, *words, "--dry-run", *["--yes"] * (group == "inbox"))
    verbs = {" ".join(line.split()[1:3]) for line in lines}
    assert verbs >= {"inbox approve", "inbox reject", "lessons edit", "lessons dismiss", "guidelines pause"}


def test_a_guideline_has_its_check_and_receipt(brain):
    brain.guidelines.add("Lint before pushing", before=["git push"], needs=["pnpm lint"])

    shown = Page(brain.report())["guidelines"]

    assert "checked pnpm lint must pass before git push" in shown
    assert "Said 0 times before approval, 0 since. Its check refused 0 times." in shown


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Use `a` and `<b>`.", "Use <code>a</code> and <code>&lt;b&gt;</code>."),
        ("Use `` echo `date` ``.", "Use <code>echo `date`</code>."),
        ("`git gc` says: unknown `dry-run'", "<code>git gc</code> says: unknown `dry-run&#39;"),
        ("Cut `" + "x" * 2000 + "`", "Cut <code>xxx"),
    ],
)
def test_code_is_shown_as_code(brain, text, shown):
    add_by_hand(brain.path / "weights/lessons.json", "lessons", {"mine": {"summary": text}})

    assert f"<p>{shown}" in brain.report()


def test_the_headline_claims_a_change_once_a_receipt_shows_one(brain, clock):
    clock.advance(days=4, hours=1)
    brain.observe([*days_of_failures(0, 1, 2, 3, 4), python_call(clock(), works=True)])
    brain.tick()
    clock.advance(hours=1)
    brain.context()
    clock.advance(hours=1)
    brain.observe([python_call(clock() - timedelta(minutes=n), works=True) for n in range(12)])
    brain.tick()

    assert "1 mistake is now rarer." in Page(brain.report())["header"]


def test_the_headline_does_not_hide_a_mistake_that_has_grown(brain):
    record = {"failed_before": 1, "chances_before": 30, "failed_since": 9, "chances_since": 10}
    add_by_hand(brain.path / "weights/lessons.json", "lessons", {"worse": {"summary": "Worse."} | record})

    assert "1 mistake is more common." in Page(brain.report())["header"]


def test_imported_mistakes_keep_their_dates_without_the_activity(brain, clock):
    clock.advance(days=200)
    brain.observe(days_of_failures(0, 1, 100))
    brain.tick()
    shutil.rmtree(brain.path / "local")

    tips = Page(Brain.open(brain.path).report()).tips

    assert ["Week of 2 Mar 2026", "First time: 1", "Repeated, not yet told: 1"] in tips
    assert ["Week of 8 Jun 2026", "Repeated, not yet told: 1"] in tips


def test_a_mistake_that_two_machines_learned_counts_once(brain, clock, tmp_path):
    other = Brain.init(tmp_path / "other")
    for each in (brain, other):
        each.observe(days_of_failures(-1, 0))
        each.tick()
    for log in other.path.glob("mutations/*.jsonl"):
        shutil.copy(log, brain.path / "mutations")

    assert "First time 1 Repeated, not yet told 1 " in Page(brain.report())["mistakes"]


def test_a_dismissed_lesson_is_no_mistake(brain):
    brain.observe(days_of_failures(-1, 0))
    brain.tick()
    brain.lessons.dismiss(brain.lessons.list()[0].id)

    assert "No call has failed" in Page(brain.report())["mistakes"]


def test_each_step_of_a_weight_is_drawn_with_its_reason(brain, clock):
    for _ in range(4):
        brain.record("habit:read-first", True)
        brain.tick()
        clock.advance(days=1)

    page = Page(brain.report())

    assert [(day, reason[:11]) for id, day, reason in page.tips if id == "habit:read-first"] == [
        ("2 Mar 2026", "new at 0.30"),
        ("4 Mar 2026", "0.30 → 0.35"),
        ("5 Mar 2026", "0.35 → 0.40"),
    ]
    dots = [(each["cx"], each["cy"]) for tag, each in page.tags if tag == "circle"]
    assert dots == [("0%", "70%"), ("50%", "65%"), ("75%", "60%")]


def test_the_pressure_trace_marks_its_firings(brain, clock):
    for text in ("It is down", "Still down", "Hello?"):
        brain.observe([{"kind": "message", "speaker": "user", "text": text}])
        clock.advance(minutes=12 if text == "It is down" else 3)

    page = Page(brain.report())

    assert ["45 mV at 09:12"] in page.tips
    assert ["Fired at 09:15, at 68 mV", "Hello?"] in page.tips
    assert "1 firing in the last 14 days" in page["pressure"]


def test_a_large_brain_says_what_is_left_out(brain, clock):
    pathways = {f"habit:number-{n}": {"weight": 0.5} for n in range(1_200)}
    add_by_hand(brain.path / "weights/pathways.json", "pathways", pathways)
    lessons = {f"lesson-{n}": {"summary": "Long. " * 1_000} for n in range(160)}
    add_by_hand(brain.path / "weights/lessons.json", "lessons", lessons)

    html = brain.report()
    page = Page(html)

    assert "Left out: 1,000 others. See brain status --all." in page["weights"]
    assert "Left out: 10 others. See brain lessons." in page["lessons"]
    assert f"Left out: {len(brain.history.log()) - 1_000} older changes." in page["log"]
    assert len(html) < 800_000


def test_a_long_history_is_cut_to_its_last_sixty_weeks(brain):
    brain.observe(days_of_failures(-3000, -2000, -1, 0))
    brain.tick()

    assert "Left out: 2 earlier failures." in Page(brain.report())["mistakes"]


def test_a_failure_with_a_zero_time_counts_on_the_day_it_was_learned(brain):
    brain.observe([python_call(START) | {"ts": "0001-01-01T00:00:00Z"}])
    brain.tick()

    assert ["2 Mar 2026", "First time: 1"] in Page(brain.report()).tips


def test_a_clock_that_was_ahead_draws_nothing_outside_a_chart(brain, clock):
    clock.advance(days=400)
    brain.observe(days_of_failures(399, 400))
    brain.record("habit:read-first", True)
    brain.tick()
    clock.set(START)

    tags = Page(brain.report()).tags

    places = [each.get("cx") or each.get("x", "0%") for tag, each in tags if tag in ("circle", "rect")]
    assert all(0 <= float(place.removesuffix("%")) <= 100 for place in places)
    assert any(tag == "circle" for tag, _ in tags)


def test_the_command_changes_nothing_and_tells_the_agent_nothing(brain, cli, clock):
    brain.observe(days_of_failures(-1, 0))
    brain.tick()
    before = tracked(brain)

    written = cli.json("report")

    assert written == {"path": str(brain.path / "local/report.html"), "bytes": len(brain.report().encode())}
    assert tracked(brain) == before
    assert git(brain.path, "status", "--porcelain") == ""
    clock.advance(days=1)
    brain.observe(days_of_failures(1))
    brain.tick()
    assert brain.lessons.list()[0].receipt.since.chances == 0


def test_the_command_writes_to_a_file_or_prints(brain, cli, project):
    cli("report", "out/page.html")

    assert (project / "out/page.html").read_text(encoding="utf-8") == brain.report()
    assert cli("report", "-").stdout == brain.report() + "\n"
    assert "is a directory" in cli("report", "out", status=2).stderr
    assert "--open needs a file" in cli("report", "-", "--open", status=2).stderr


def test_open_hands_the_page_to_the_users_browser(brain, cli, project, monkeypatch):
    monkeypatch.setenv("BROWSER", "echo")

    opened = cli.process("report", "my page.html", "--open").stdout.splitlines()[0]

    assert opened == (project / "my page.html").as_uri()
