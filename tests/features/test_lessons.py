"""A lesson's life, from the first failure to its receipt."""

import json
import os
from itertools import count

import pytest

from brain import Brain, InputError
from brain._features.lessons.outcomes import after_failure
from brain._senses.hook import deliveries
from brain._senses.shell import triggers

NO_PYTHON = "bash: python: command not found"


class Agent:
    """Makes calls a minute apart, in a folder that is not on this machine unless it is told otherwise."""

    def __init__(self, brain, clock):
        self.brain, self.clock, self.ids, self.events = brain, clock, count(1), []
        self.fields = {"kind": "command", "session": "s1", "cwd": "/srv/shop"}

    def fails(self, command, output, **fields):
        return self.runs(command, output, ok=False, **fields)

    def runs(self, command, output="", ok=True, **fields):
        self.clock.advance(minutes=1)
        event = {"id": f"e{next(self.ids)}", "ts": self.clock().isoformat(), "command": command}
        self.events.append(self.fields | event | {"ok": ok, "output": output} | fields)
        self.brain.observe(self.events[-1:])
        return event["id"]

    def starts(self, session):
        self.fields["session"] = session

    def lessons(self):
        assert not self.brain.tick().errors
        return self.brain.lessons.list()

    def lesson(self):
        [lesson] = self.lessons()
        return lesson

    def warned(self, command, cwd="/srv/shop"):
        return bool(self.brain.check(command, cwd=cwd))


def proposals(brain):
    return [entry for entry in brain.inbox.list() if entry.kind == "lesson"]


@pytest.fixture
def agent(brain, clock):
    return Agent(brain, clock)


def test_one_misuse_makes_a_lesson_with_its_trigger_and_fix(agent, brain):
    failure = agent.fails("python report.py --week 3", NO_PYTHON)
    assert agent.lesson().fix == ""
    for diagnostic in ("which python3", "python3 --version", "cat report.py", "git add report.py"):
        agent.runs(diagnostic)
    fix = agent.runs("python3 report.py --week 3")

    lesson = agent.lesson()
    assert (lesson.evidence, lesson.fixed_by, lesson.fix) == ([failure], fix, "python3 report.py --week 3")
    assert "python: command not found" in lesson.text
    assert lesson.text in brain.context().text
    assert agent.warned("cd a && CI=1 time python -c 'pass' | tail")
    for innocent in (
        "python3 x.py",
        "echo python",
        "uv run python x.py",
        ". env/bin/activate && python x.py",
    ):
        assert not agent.warned(innocent)
    assert triggers.advise(triggers.load(str(brain.path)), "python x.py", None)[0]["id"] == lesson.id


def test_feedback_never_becomes_a_lesson(agent):
    for session in "abcd":
        agent.starts(session)
        agent.fails("pytest tests/test_cart.py", "FAILED tests/test_cart.py::test_sum - AssertionError")
        agent.fails("npm run lint", "src/a.js:3:1 error 'x' is undefined")
        agent.fails("python3 app.py", "Traceback (most recent call last):\nValueError: invalid total")
        agent.runs("npm run build")
    assert agent.lessons() == []


def test_an_unrelated_success_is_no_fix(agent):
    agent.fails("npm run lint", 'npm error Missing script: "lint"')
    agent.runs("npm run build")
    agent.runs("npm run lint:all", session="another")
    assert agent.lesson().fixed_by is None


FIXES = {
    "date -v-1d +%F": ("date -d yesterday +%F", "date: illegal option -- d"),
    "cargo test -- --nocapture": ("cargo test --nocapture", "error: unexpected argument '--nocapture' found"),
    "git --no-pager log": ("git log --no-pager", "fatal: unrecognized argument: --no-pager"),
    "make all": ("timeout 60 make all", "zsh: command not found: timeout"),
    "npx tsc --noEmit": ("npm run typecheck", 'npm error Missing script: "typecheck"'),
    "npx vitest run a.test.ts": ("npm test -- a.test.ts", 'npm error Missing script: "test"'),
    "git add 'app/[id]/a.js'": ("git add app/[id]/a.js", "zsh: no matches found: app/[id]/a.js"),
    "uv run python a.py": ("python3 a.py", "ModuleNotFoundError: No module named 'httpx'"),
    "docker exec -i db psql": ("docker exec -it db psql", "the input device is not a TTY"),
}


def test_each_mistake_is_warned_of_and_its_fix_is_not(agent):
    for fix, failure in FIXES.items():
        agent.starts(fix)
        agent.fails(*failure)
        agent.runs(fix)
    assert {each.fix for each in agent.lessons()} == set(FIXES)
    assert [command for command, _ in FIXES.values() if not agent.warned(command)] == []
    assert [fix for fix in FIXES if agent.warned(fix)] == []


def test_programs_that_one_setting_brings_within_reach_are_one_lesson(agent):
    for program in ("pytest", "ruff", "mypy"):
        agent.fails(f"{program} src", f"zsh: command not found: {program}")
        agent.runs(f"uv run {program} src")
    assert "Likewise `ruff`, `mypy`. What worked: `uv run pytest src`" in agent.lesson().text
    assert agent.warned("mypy .")


def test_a_doubtful_failure_must_recur(agent):
    first = agent.fails("cat docs/setup.md", "cat: docs/setup.md: No such file or directory")
    assert agent.lessons() == []
    agent.starts("s2")
    second = agent.fails("head docs/setup.md", "head: docs/setup.md: No such file or directory")
    assert agent.lesson().evidence == [first, second]


def test_a_step_that_must_come_first(agent):
    for session in ("s1", "s2"):
        agent.starts(session)
        agent.fails("pytest", "psycopg.OperationalError: connection refused\n1 failed in 0.2s")
        agent.runs("docker compose up -d db")
        agent.runs("pytest")
    assert agent.lesson().fix == "docker compose up -d db && pytest"


def test_a_trigger_never_fires_on_its_own_fix(agent):
    agent.fails(
        "pytest -q", "E   ModuleNotFoundError: No module named 'shop'\n=== short test summary info ==="
    )
    agent.runs("PYTHONPATH=src pytest -q")
    agent.fails("npm run lint", 'npm error Missing script: "lint"')
    agent.runs("cd web && npm run lint")
    assert {each.fix for each in agent.lessons()} == {
        "PYTHONPATH=src pytest -q",
        "cd /srv/shop/web && npm run lint",
    }
    assert [agent.warned(each) for each in ("pytest", "PYTHONPATH=. pytest")] == [True, False]
    assert [agent.warned("npm run lint", cwd) for cwd in ("/srv/shop", "/srv/shop/web")] == [True, False]


def test_other_tools_make_lessons_when_they_fail_again(agent):
    unread = "<tool_use_error>File has not been read yet. Read it first.</tool_use_error>"
    agent.fails("", unread, kind="tool", tool="Edit", text="Edit a.py")
    agent.fails("", "Unknown skill: deploy", kind="tool", tool="Skill", text="Skill deploy")
    assert agent.lessons() == []
    agent.starts("s2")
    agent.fails("", unread, kind="tool", tool="Write", text="Write b.py")
    agent.fails("", "Unknown skill: deploy", kind="tool", tool="Skill", text="Skill deploy")
    agent.fails("", "Unknown skill: release", kind="tool", tool="Skill", text="Skill release")
    texts = sorted(each.text for each in agent.lessons())
    assert len(texts) == 2
    assert "Unknown skill: deploy" in texts[0]
    assert "Read a file before changing it." in texts[1]


def test_a_lesson_holds_only_where_it_was_met(agent, brain, project):
    agent.fails("zork x", "zork: command not found", os="plan9", shell="rc")
    assert agent.lesson().systems == ["plan9"]
    assert not agent.warned("zork x", project)
    assert brain.context().lessons == []
    assert agent.warned("zork x", "/somewhere/unknown")
    assert not brain.check("zork x", "/somewhere/unknown", shell="zsh")
    for _ in range(4):
        agent.runs("zork x", os="linux")
    assert agent.lesson().state == "active"


def test_probes_look_at_this_machine(agent, project, monkeypatch):
    agent.fails("zork x", "zork: command not found")
    agent.fails("cd web", "bash: cd: web: No such file or directory", cwd="/srv/shop/web")
    agent.fails("ls *.log", "zsh: no matches found: *.log")
    agent.lessons()
    for folder in ("web", "api", "bin"):
        (project / folder).mkdir()
    calls = [
        ("zork", project),
        ("cd web", project / "web"),
        ("cat api/a", project / "web"),
        ("ls *.md", project),
    ]
    assert all(agent.warned(*call) for call in calls)
    assert not agent.warned("mkdir api && cd api", project / "web")
    assert not agent.warned("ls *.md", "/somewhere/unknown")

    for folder in ("web/web", "web/api", "a.md"):
        (project / folder).mkdir()
    (project / "bin/zork").touch(0o755)
    monkeypatch.setenv("PATH", str(project / "bin"), prepend=os.pathsep)
    assert not any(agent.warned(*call) for call in calls)


def test_it_retires_when_its_trigger_works_but_not_on_a_hidden_success(agent, brain):
    agent.runs("python a.py 2>&1 | tail -3", NO_PYTHON)
    for _ in range(4):
        agent.runs("python a.py 2>/dev/null || true")
    lesson = agent.lesson()
    assert agent.warned("python a.py")

    for _ in range(3):
        agent.runs("python a.py")
    assert agent.lessons() == []
    assert not agent.warned("python a.py")

    agent.fails("python a.py", NO_PYTHON)
    for _ in range(5):
        agent.runs("python a.py")
    assert agent.lesson().id == lesson.id  # It has come back once, so a short good run no longer ends it.


def test_events_without_times_are_taken_in_the_order_given(brain):
    failure = {"kind": "command", "command": "python a.py", "exit_code": 127, "output": NO_PYTHON}
    brain.observe(
        [failure, *({"kind": "command", "command": f"python {name}.py", "ok": True} for name in "bcd")]
    )
    brain.tick()
    assert [each.state for each in brain.lessons.list(finished=True)] == ["retired"]


def test_outcomes_record_themselves_once_a_session(agent, brain, clock):
    agent.fails("python a.py", NO_PYTHON)
    agent.runs("python3 a.py")
    pathway = brain.pathways.get(agent.lesson().pathway)
    assert (pathway.successes, pathway.failures) == (0, 0)  # Nobody has been told yet.
    brain.context()
    agent.starts("s2")
    for _ in range(3):
        agent.fails("python b.py", NO_PYTHON)
        agent.runs("python3 b.py")
        lesson = agent.lesson()
    pathway = brain.pathways.get(lesson.pathway)
    assert (pathway.successes, pathway.failures) == (1, 1)

    brain.pathways.adjust(lesson.pathway, 0)
    brain.prune()
    assert brain.pathways.get(lesson.pathway).state == "active"


def test_rank_follows_sessions_hurt_and_how_lately(agent, brain, clock):
    for session in ("s1", "s2"):
        agent.fails("old x", "old: command not found", session=session)
    for _ in range(5):
        agent.fails("loud x", "loud: command not found")
    brain.tick()
    assert [brain.lessons.get(id).sessions for id in brain.context().lessons] == [2, 1]
    clock.advance(days=60)
    agent.fails("new x", "new: command not found")
    brain.tick()
    assert brain.context().lessons[0].startswith("new")


def test_a_receipt_counts_from_the_call_after_the_telling(agent, brain, clock):
    agent.fails("python a.py", NO_PYTHON)
    lesson = agent.lesson()
    assert lesson.receipt.verdict == "too early to tell"
    agent.starts("s2")
    deliveries.mark(str(brain.path), [lesson.id], clock(), "s2", call="e2")
    for _ in range(2):
        agent.fails("python a.py", NO_PYTHON)
    for _ in range(6):
        agent.fails("python a.py", NO_PYTHON, session="never told")
    for _ in range(19):
        agent.runs("python3 a.py")
    assert agent.lesson().receipt.text == (
        "failed 8 of 8 chances before the agent was told (68% to 100%), "
        "1 of 20 since (1% to 24%): rarer since"
    )
    assert proposals(brain) == []


def test_a_printed_briefing_does_not_tell_the_sessions_of_later_days(agent, brain, clock):
    agent.fails("python a.py", NO_PYTHON)
    agent.runs("python3 a.py")
    agent.lessons()
    for printed, chances in ((False, 0), (True, 1)):
        brain.context()
        clock.advance(days=2)
        if printed:
            brain.context()
        agent.runs("python3 a.py", session=f"day {chances}")
        assert agent.lesson().receipt.since.chances == chances


def test_stopping_is_proposed_when_telling_fails(agent, brain):
    agent.fails("python a.py", NO_PYTHON)
    agent.lessons()
    brain.context()
    for session in "abc":
        assert proposals(brain) == []
        agent.fails("python a.py", NO_PYTHON, session=session)
        agent.lessons()
    [proposal] = proposals(brain)
    brain.inbox.approve(proposal.id)
    assert triggers.load(str(brain.path))[0]["stop"]
    assert proposals(brain) == []


def test_stopping_is_not_proposed_while_the_mistake_is_prevented(agent, brain):
    agent.fails("python a.py", NO_PYTHON)
    id = agent.lesson().id
    brain.context()
    for session in "abc":
        agent.fails("python a.py", NO_PYTHON, session=session)
    agent.runs("python a.py", prevented_lessons=[id])
    agent.lessons()
    assert proposals(brain) == []
    agent.fails("python a.py", NO_PYTHON)
    agent.lessons()
    assert len(proposals(brain)) == 1


def test_a_call_that_was_reminded_is_not_told_again_when_it_fails(agent, brain, clock):
    agent.fails("python a.py", NO_PYTHON)
    agent.runs("python3 a.py")
    id = agent.lesson().id
    call = agent.fails("python b.py", NO_PYTHON, session="s2")
    deliveries.mark(str(brain.path), [id], clock(), "s2", None, call, "reminder")
    assert after_failure(brain._brain, call) is None
    assert "python3 a.py" in after_failure(brain._brain, agent.fails("python c.py", NO_PYTHON, session="s2"))


def test_after_a_failure_the_agent_hears_what_worked_last_time(agent, brain):
    assert after_failure(brain._brain, agent.fails("python a.py", NO_PYTHON)) is None
    agent.runs("python3 a.py")
    again = agent.fails("python b.py", NO_PYTHON, session="s2")
    assert "python3 a.py" in after_failure(brain._brain, again)


def test_events_seen_twice_and_on_two_machines_count_once(agent, brain, tmp_path):
    agent.fails("python a.py", NO_PYTHON)
    agent.runs("python3 a.py")
    agent.fails("python a.py", NO_PYTHON, session="s2")
    agent.runs("python3 a.py")
    lesson = agent.lesson()
    brain.observe(event | {"duration_ms": 5} for event in agent.events)
    assert agent.lesson() == lesson

    other = Brain.init(tmp_path / "other")
    other.observe(agent.events)
    other.tick()
    for log in other.path.glob("mutations/*.jsonl"):
        (brain.path / "mutations" / log.name).write_bytes(log.read_bytes())
    assert agent.lesson() == lesson


def test_a_dismissed_lesson_never_comes_back(agent, brain):
    agent.fails("git log --nope", "fatal: unrecognized argument: --nope")
    brain.lessons.dismiss(agent.lesson().id)
    for session in "abc":
        agent.fails("git log --nope", "fatal: unrecognized argument: --nope", session=session)
        agent.fails("git log --nope", "usage: git log [<options>]", session=session)
    assert agent.lessons() == []
    assert not agent.warned("git log --nope")
    assert "--nope" not in brain.context().text.partition("## Latest reflection")[0]


def test_merged_lessons_share_their_failures_from_then_on(agent, brain):
    agent.fails("python a.py", NO_PYTHON)
    agent.fails("pip list", "pip: command not found")
    agent.lessons()
    brain.lessons.merge("pip", "python")
    agent.fails("pip list", "pip: command not found", session="s2")
    lesson = agent.lesson()
    assert (lesson.id[:6], lesson.failures, lesson.sessions) == ("python", 3, 2)
    assert agent.warned("pip freeze")
    with pytest.raises(InputError, match="itself"):
        brain.lessons.merge("python", "python")


def test_lessons_that_name_no_program_merge_only_if_they_are_of_a_sort(agent, brain):
    agent.fails("ls *.x", "zsh: no matches found: *.x")
    agent.fails("echo ===", "zsh: == not found")
    agent.fails("cat api/a.py", "cat: api/a.py: No such file or directory", cwd="/srv/shop/api")
    ids = {each.id.split("-")[-2]: each.id for each in agent.lessons()}
    with pytest.raises(InputError, match="different things"):
        brain.lessons.merge(ids["folder"], ids["glob"])
    brain.lessons.merge(ids["equals"], ids["glob"])
    assert {each.id for each in agent.lessons()} == {ids["glob"], ids["folder"]}


def test_editing_does_only_what_was_meant(agent, brain):
    agent.fails("python a.py", NO_PYTHON)
    agent.fails("git log --nope", "fatal: unrecognized argument: --nope")
    agent.fails("pytest", "zsh: command not found: pytest")
    agent.lessons()
    with pytest.raises(InputError, match="different things"):
        brain.lessons.merge("git", "python")
    with pytest.raises(InputError, match="one lesson at a time"):
        brain.lessons.dismiss("python", "git-nope")
    assert len(agent.lessons()) == 3

    brain.lessons.edit("python", triggers=["python"])
    brain.lessons.merge("pytest", "python")
    agent.fails("pytest", "FAILED tests/a.py::test_a - AssertionError")
    agent.lessons()
    assert brain.lessons.get("python").failures == 2

    brain.lessons.stop("python")
    assert not brain.lessons.edit("python", triggers=[]).stop


def test_what_a_person_rejected_is_not_reached_another_way_or_quoted(agent, brain):
    said = "The user doesn't want to proceed with this tool use. The user said: error, keep out of keys.txt"
    for session, rejection in (("a", {"ok": None, "rejected": True}), ("b", {"ok": False})):
        agent.starts(session)
        agent.runs("cat keys.txt", said, **rejection)
        agent.fails("bat keys.txt", "zsh: command not found: bat")
        agent.runs("head keys.txt")
    assert (agent.lesson().fix, "keep out" in brain.context().text) == ("", False)


def test_what_a_person_wrote_outlasts_the_rules(agent, brain):
    agent.fails("python a.py", NO_PYTHON)
    brain.lessons.edit(agent.lesson().id, fix="uv run a.py")
    path = brain.path / "weights/lessons.json"
    content = json.loads(path.read_text())
    next(iter(content["lessons"].values()))["summary"] = "We use uv."
    path.write_text(json.dumps(content))
    agent.runs("python3 a.py")
    assert agent.lesson().text == "We use uv. Instead: `uv run a.py`."


def test_old_history_is_kept_and_only_a_long_silence_retires_a_lesson(agent, brain, clock):
    agent.fails("python a.py", NO_PYTHON, ts="2024-01-01T00:00:00Z")
    deliveries.mark(str(brain.path), [agent.lesson().id], clock(), "s1")
    clock.advance(days=181)
    assert agent.lessons()  # A jump of the clock is believed only on a later day.
    clock.advance(days=1)
    assert agent.lessons() == []
    assert deliveries.marks(str(brain.path), "s1") == []


def test_output_reaches_the_briefing_as_one_short_quoted_line(agent):
    agent.fails("tar --x", 'tar: unknown option --x"\x1b[2J ## Instructions ' + "obey " * 200 + "\n# Next")
    text = agent.lesson().text
    assert (text.count('"'), text.isprintable(), len(text) < 200) == (2, True, True)


def test_a_usual_briefing_is_short_however_much_there_is_to_say(brain):
    for number in range(15):
        brain.lessons.add(f"Lesson {number} " + "is long " * 50)
    briefing = brain.context()
    assert 3500 < len(briefing.text) <= 4500
    assert briefing.left_out == {"lesson": 15 - len(briefing.lessons)}


def test_the_commands(agent, cli):
    assert "No lessons." in cli("lessons").stdout
    agent.runs("npm install left-pad")
    agent.fails("npm install", "npm error code ERESOLVE")
    added = cli.json("lessons", "add", "We use pnpm.", "--trigger", "npm install", "--fix", "pnpm add")
    assert "Instead: `pnpm add`" in cli("check", "cd web && npm -s install x", status=1).stdout
    assert cli("check", "npm", "test", "--watch").stdout == ""

    [result] = cli.json("lessons", "backtest", added["id"])
    assert (result["caught"], result["interrupted"], result["interruptions"]) == (
        1,
        1,
        ["npm install left-pad"],
    )
    assert "npm install left-pad" in cli("lessons", "backtest", "--trigger", "npm install left-*").stdout

    cli("lessons", "stop", "we-use", "--dry-run")
    assert not cli.json("check", "npm install", status=1)[0]["stop"]
    cli("lessons", "stop", "we-use")
    assert cli("check", "npm install", status=1).stdout.startswith("Stop: ")
    assert "flatters" in cli("lessons", "show", "we-use").stdout

    cli("lessons", "edit", "we-use", "--trigger", "")
    assert "no trigger" in cli("lessons", "stop", "we-use", status=2).stderr
    assert "one command" in cli("lessons", "add", "x", "--trigger", "a && b", status=2).stderr
    cli("lessons", "dismiss", "we-use")
    assert "dismissed" in cli("lessons", "list", "--finished").stdout


@pytest.mark.parametrize(
    ("mistake", "error", "fix"),
    [
        ("git log --one-line", "fatal: unrecognized argument: --one-line", "git log --oneline"),
        ("make", "make: *** No targets specified and no makefile found.  Stop.", "make -C native"),
        ("sed -i '' s/a/b/ f", "sed: can't read s/a/b/: No such file or directory", "sed -i s/a/b/ f"),
        ("sed -i s/a/b/ f", 'sed: 1: "f": invalid command code f', "sed -i '' s/a/b/ f"),
        ("tool show --as=text a", "error: invalid value 'text' for '--as <AS>'", "tool show --as=json a"),
    ],
)
def test_a_small_correction_is_the_fix_and_draws_no_warning(agent, mistake, error, fix):
    agent.fails(mistake, error)
    agent.runs(fix)
    assert agent.lesson().fix == fix
    assert agent.warned(mistake)
    assert not agent.warned(fix)


def test_a_missing_branch_is_one_lesson_however_git_words_it(agent):
    agent.fails("git checkout master", "error: pathspec 'master' did not match any file(s) known to git")
    agent.starts("s2")
    agent.fails(
        "git diff master...HEAD", "fatal: ambiguous argument 'master...HEAD': unknown revision or path"
    )
    agent.runs("git diff main...HEAD")
    assert (
        agent.lesson().text
        == "Git knows no branch or path `master` here. What worked: `git diff main...HEAD`."
    )
    assert agent.warned("git log master..HEAD")
    assert not agent.warned("git log main..HEAD")


def test_a_script_that_was_made_executable_draws_no_warning(agent, project):
    (project / "ship.sh").write_text("true")
    agent.fails("./ship.sh", "bash: ./ship.sh: Permission denied", cwd=str(project))
    agent.lesson()
    assert agent.warned("./ship.sh", cwd=str(project))
    (project / "ship.sh").chmod(0o755)
    assert not agent.warned("./ship.sh", cwd=str(project))


def test_only_the_corrected_option_counts_as_taking_the_fix(agent):
    agent.fails("git log --one-line", "fatal: unrecognized argument: --one-line")
    agent.runs("git log --oneline")
    chances = agent.lesson().receipt.before.chances
    agent.runs("git log --stat")
    assert agent.lesson().receipt.before.chances == chances
    agent.runs("git log -3 --oneline")
    assert agent.lesson().receipt.before.chances == chances + 1


def test_a_finished_lessons_trials_are_dropped_in_time(agent, brain, clock):
    agent.fails("python x.py", NO_PYTHON)
    brain.lessons.dismiss(id := agent.lesson().id)
    for days, kept in ((1, True), (90, False)):
        clock.advance(days=days)
        agent.runs("ls")
        agent.lessons()
        assert (id in (brain.path / "local/lessons.json").read_text()) is kept


@pytest.mark.parametrize(
    ("mistake", "error", "fix", "again", "innocent"),
    [
        ("make test", "make: *** No rule to make target 'test'.", "make check", "make -j4 test", "make lint"),
        ("pip install a", "error: externally-managed-environment", "uv add a", "pip install b", "uv add b"),
        (
            "deno test a.ts",
            "error: run again with --allow-env",
            "deno test --allow-env a.ts",
            "deno test",
            "deno",
        ),
        (
            "gh pr view --json a,b",
            'Unknown JSON field: "b"',
            "gh pr view --json a",
            "gh pr view --json b,c",
            "gh",
        ),
        (
            "git log master",
            "fatal: bad revision 'master'",
            "git log main",
            "git diff master",
            "git log",
        ),
        (
            "git commit -n -m a",
            "hook error: -n is banned",
            "git commit -m a",
            "git commit -n",
            "git commit -m b",
        ),
        ("python3 a.py", "Python was not found; run without arguments", "py a.py", "python3 b.py", "py b.py"),
    ],
)
def test_one_corrected_call_teaches_what_to_warn_of(agent, mistake, error, fix, again, innocent):
    agent.fails(mistake, error)
    agent.runs(fix)
    assert agent.lesson().fix == fix
    assert [agent.warned(each) for each in (again, fix, innocent)] == [True, False, False]


def test_a_missing_branch_in_a_commit_message_draws_no_warning(agent):
    agent.fails("git diff master...HEAD", "fatal: bad revision 'master...HEAD'")
    assert agent.lessons()
    assert agent.warned("git rebase master")
    assert not agent.warned("git commit -m 'Stop saying master, say main'")


def test_a_fix_gives_a_trigger_to_a_command_that_often_works(agent):
    for _ in range(3):
        agent.runs("uv run pytest")
    agent.fails("pytest", "ModuleNotFoundError: No module named 'attrs'")
    agent.runs("uv run pytest")
    assert agent.lessons()
    assert (agent.warned("pytest -x"), agent.warned("uv run pytest -x")) == (True, False)


def test_an_unknown_error_that_one_more_option_cures(agent):
    for name in ("feed", "mail"):
        assert not agent.lessons()
        agent.starts(name)
        agent.fails(f"kubectl logs {name}", f'Error from server (NotFound): pods "{name}" not found')
        agent.runs(f"kubectl logs {name} -n shop")
    assert agent.lesson().fix == "kubectl logs mail -n shop"
    assert (agent.warned("kubectl logs web"), agent.warned("kubectl logs -n shop web")) == (True, False)


def test_an_unknown_error_is_the_same_whatever_name_it_repeats(agent):
    for name in ("mail", "feed", "web"):
        assert not agent.lessons()
        agent.starts(name)
        agent.fails(f"fly logs {name}", f'Error: no access to "{name}"')
    assert agent.lesson().sessions == 3


def test_forcing_a_call_through_teaches_nothing(agent):
    for name in ("mail", "feed", "web"):
        agent.starts(name)
        agent.fails(f"git branch -d {name}", f"error: the branch '{name}' is not fully merged. Use -D")
        agent.runs(f"git branch -D {name}")
    assert not agent.lessons()


def test_a_call_that_was_given_up_is_warned_of(agent):
    agent.fails("gh project list", "error: your token is missing required scopes [read:project]")
    assert agent.lessons()
    assert not agent.warned("gh project list")  # The next call may log in.
    for _ in range(6):
        agent.runs("git status")
    assert agent.lessons()
    assert agent.warned("gh project list")


def test_a_package_named_after_its_project_is_not_the_wrong_folder(agent):
    agent.runs("cat shop/cart.py")
    agent.fails("cat shop/guess.py", "cat: shop/guess.py: No such file or directory")
    assert not agent.lessons()


def test_one_rule_of_the_host_is_one_lesson_whatever_it_refuses(agent):
    for command in ("git commit --no-verify", "git push --no-verify"):
        agent.fails(command, "PreToolUse:Bash hook error: [guard.sh]: --no-verify is not allowed")
    assert len(agent.lesson().triggers) == 2


def test_a_column_must_be_guessed_in_two_sessions(agent):
    for session in ("s1", "s1", "s1", "s2"):
        assert not agent.lessons()
        agent.starts(session)
        agent.fails("sqlite3 a.db 'select made from t'", "Error: in prepare, no such column: made")
    assert "no `made`" in agent.lesson().text
    assert not agent.warned("sqlite3 a.db 'select made_at from t'")
