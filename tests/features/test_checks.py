"""A guideline's check, through the hook and the commands."""

import io
import json
import subprocess
import sys

import pytest
from conftest import git

from brain import Brain
from brain._senses import find
from brain._senses.errors import InputError
from brain._senses.hook import sessions
from cortex import _hook

LINT = ("Lint before pushing", "--before", "git push", "--needs", "pnpm lint")


class Agent:
    """Fires Claude Code's hooks in this process."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.session, self._patch, self._calls = folder, "s1", monkeypatch, 0
        monkeypatch.setattr(_hook, "_exit_after", lambda _: None)

    def fire(self, event, **fields):
        payload = {"session_id": self.session, "cwd": str(self.folder), "hook_event_name": event, **fields}
        self._patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode())))
        return _hook._answer(["claude-code"])

    def refusal(self, command):
        answer = self.fire("PreToolUse", **self._call(command)).get("hookSpecificOutput", {})
        assert answer.get("permissionDecision", "deny") == "deny"
        return answer.get("permissionDecisionReason", "")

    def ran(self, command, ok=True):
        self.fire("PostToolUse" if ok else "PostToolUseFailure", **self._call(command), error="Exit code 1")

    def finish(self, **fields):
        return self.fire("Stop", **fields).get("reason", "")

    def _call(self, command):
        self._calls += 1
        return {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"c{self._calls}"}


@pytest.fixture
def agent(brain, project, monkeypatch):
    yield Agent(project, monkeypatch)
    assert sessions.errors(str(brain.path)) == []


@pytest.fixture
def source(project):
    git(project, "init")
    (path := project / "app.js").write_text("one")
    git(project, "add", path)
    git(project, "commit", "-m", "First")
    return path


def test_a_push_waits_until_lint_has_passed_since_the_last_edit(source, agent, cli, project):
    cli("guidelines", "add", *LINT)
    assert "Run `pnpm lint`" in agent.refusal("git push")
    for hidden in ("pnpm lint | tail", "pnpm lint; ls", "pnpm lint || true", "pnpm lint && echo x > app.js"):
        agent.ran(hidden)
    agent.ran("pnpm lint", ok=False)
    reason = agent.refusal("git push")
    assert "Lint before pushing" in reason
    assert "waive" not in reason
    assert reason in cli("check", "git push", status=1).stdout
    assert not agent.refusal("pnpm lint && git push")
    assert "may edit" in agent.refusal("pnpm lint && sed -i s/a/b/ app.js && git push")

    source.write_text("two")
    (project / "new é.js").write_text("new")
    agent.ran("pnpm run lint > /tmp/lint.txt 2>&1")
    (project / ".eslintcache").write_text("cache")
    git(project, "add", "*.js")
    git(project, "commit", "-m", "Second")
    assert not agent.refusal("git checkout -b x && git commit -am x && git push")
    cli("check", "git push")

    source.write_text("owt")
    assert agent.refusal("git push")
    source.write_text("two")
    assert not agent.refusal("git push")
    source.unlink()
    assert agent.refusal("git push")


def test_each_worktree_needs_its_own_pass_and_another_project_none(source, agent, cli, project, tmp_path):
    cli("guidelines", "add", *LINT)
    git(project, "worktree", "add", tmp_path / "second")
    git(tmp_path, "init", "other")
    agent.ran("pnpm lint")
    assert agent.refusal("git -C ../second push")
    assert agent.refusal("pnpm lint && git -C ../second push")
    assert not agent.refusal("cd ../other && git push")
    agent.ran("cd ../second && pnpm lint")
    assert not agent.refusal("git -C ../second push")


def test_a_needed_command_counts_only_in_the_folder_that_it_names(source, agent, cli):
    cli("guidelines", "add", "Test the site", "--before", "git push", "--needs", "cd web && pnpm test")
    agent.ran("pnpm test")
    agent.ran("cd api && pnpm test")
    assert "Run `cd web && pnpm test`" in agent.refusal("git push")
    assert agent.refusal("cd web && pnpm test && git push") == ""
    agent.ran("pnpm -C web test")
    assert agent.refusal("git push") == ""


def test_a_needed_command_may_be_a_script_for_a_shell(source, agent, cli):
    cli("guidelines", "add", "Lint", "--before", "git push", "--needs", "bash -c 'pnpm lint'")
    assert agent.refusal("git push")
    agent.ran("bash -c 'pnpm lint'")
    assert agent.refusal("git push") == ""


def test_adding_a_guideline_again_does_not_replace_its_check(agent, cli):
    cli("guidelines", "add", "Use pnpm", "--never", "npm install")
    again = cli("guidelines", "add", "Use pnpm", "--never", "yarn add", status=(2, 3))
    assert "already has a check: never `npm install`" in again.output
    assert agent.refusal("npm install")


def test_a_command_that_a_program_reports_counts_also_without_git(brain, project):
    brain.guidelines.add("Lint first", before="git push", needs="pnpm lint")
    passed = {"kind": "command", "command": "pnpm lint", "ok": True}
    brain.observe([passed | {"ts": "2026-03-01T09:00:00Z"}])
    assert brain.check("git push")[0].stop
    brain.observe([passed])
    assert brain.check("git push") == []
    (project / "new.js").write_text("")
    assert brain.check("git push")


def test_before_alone_refuses_once_in_a_session(agent, cli):
    cli("guidelines", "add", "Update the changelog", "--before", "gh release create", "--never", "git tag")
    assert "Update the changelog" in agent.refusal("gh release create v1")
    assert not agent.refusal("gh release create v1")
    agent.session = "s2"
    assert agent.refusal("gh release create v1")


def test_at_finish_sends_back_once_in_a_turn_with_edits(source, agent, cli, brain):
    cli("guidelines", "add", "Run the tests", "--at-finish", "--needs", "pytest")
    source.write_text("by the user")
    agent.fire("UserPromptSubmit", prompt="Explain it")
    assert not agent.finish()

    agent.fire("UserPromptSubmit", prompt="Change it")
    source.write_text("two")
    assert not agent.fire("SubagentStop", agent_id="a1")
    reason = agent.finish()
    assert "Run `pytest`" in reason
    agent.fire("UserPromptSubmit", prompt=reason)
    source.write_text("three")
    assert not agent.finish()
    assert [each.text for each in brain._brain.activity.select()] == ["Explain it", "Change it"]

    agent.fire("UserPromptSubmit", prompt="Again")
    source.write_text("four")
    assert not agent.finish(stop_hook_active=True)
    agent.ran("uv run pytest -q")
    assert not agent.finish()


def test_only_the_user_waives_pauses_or_removes_and_refusals_are_counted(agent, cli, brain, monkeypatch):
    id = cli.json("guidelines", "add", "Use pnpm", "--never", "npm install")["id"]
    with monkeypatch.context() as patch:
        patch.setenv("BRAIN_RUN", "1")
        for verb in (["waive"], ["pause"], ["uncheck"], ["retire"], ["check", "--never", "x"]):
            assert "Only the user" in cli("guidelines", *verb, id, status=(2, 3)).output
        assert agent.refusal("npm i")
    with brain.as_agent(), pytest.raises(InputError):
        brain.guidelines.waive(id)

    notice = agent.fire("PreToolUse", **agent._call("npm i"))["systemMessage"]
    cli(*notice.partition("To allow one: brain ")[2].split())
    cli("check", "npm i")
    assert [bool(agent.refusal(each)) for each in ("npm test", "npm i", "npm i")] == [False, False, True]
    brain.tick()
    for verb, refused in (("pause", False), ("resume", True), ("uncheck", False)):
        cli("guidelines", verb, id)
        assert bool(agent.refusal("npm i")) == refused
    assert "Refused 4 times" in cli("guidelines", "show", id).stdout


def test_a_hand_edit_holds_from_the_next_call_and_a_broken_file_changes_nothing(agent, cli, brain):
    cli("guidelines", "add", "Use pnpm")
    path = brain.path / "habits/guidelines.json"
    edited = path.read_text().replace('"text"', '"check": {"never": "npm install"}, "text"')
    path.write_text(edited, encoding="utf-8-sig", newline="\r\n")
    assert agent.refusal("npm i")
    good = path.read_text(encoding="utf-8-sig")
    path.write_text("{")
    assert agent.refusal("npm i")
    path.write_text(good.replace('"never"', '"needs"'))
    assert not agent.refusal("npm i")
    assert "cannot act" in cli("doctor", status=(1, 3)).stdout


def test_personal_checks_hold_everywhere_and_an_unadopted_brains_nowhere(project, clock, monkeypatch):
    agent = Agent(project, monkeypatch)
    Brain.init(find.personal_brain()).guidelines.add("No force", never="git push --force")
    assert agent.refusal("git push -f")

    git(project, "init")
    git(project, "remote", "add", "origin", "elsewhere")
    (project / ".brain/habits").mkdir(parents=True)
    (project / ".brain/mutations").mkdir()
    theirs = {"guidelines": {"a1": {"text": "No ls", "check": {"never": "ls"}}}}
    (project / ".brain/habits/guidelines.json").write_text(json.dumps(theirs))
    git(project, "add", ".brain")
    assert agent.refusal("git push -f")
    assert not agent.refusal("ls")
    assert [bool(Brain.open().check(each)) for each in ("ls", "git push -f")] == [False, True]
    Brain.init(project / ".brain")
    assert agent.refusal("ls")


def test_a_call_that_no_check_concerns_loads_no_parser(brain, project):
    brain.guidelines.add("Lint first", before="git push", needs="pnpm lint", at_finish=True)
    payload = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "git log"}}
    script = "import sys; from cortex._hook import _answer; _answer(['claude-code']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], input=json.dumps(payload), text=True)
    assert "hook.checks" in loaded
    assert not any(name in loaded for name in ("shell.parser", "subprocess", "msgspec"))


def test_an_unsound_check_is_refused_with_its_cause(brain, cli):
    for options, cause in [
        (["--needs", "pytest"], "when it acts"),
        (["--never", " "], "not a command"),
        (["--never=--force"], "not a command"),
        (["--at-finish", "--needs", "pytest | tail"], "hide a failure"),
    ]:
        assert cause in cli("guidelines", "add", "A rule", *options, status=(2, 3)).output
    assert brain.guidelines.list() == []


def test_a_host_that_cannot_refuse_is_told_and_doctor_says_so(brain, cli):
    cli("guidelines", "add", *LINT, "--at-finish")
    (brain.path / "local/installs.json").write_text('{"openclaw": {}, "opencode": {}}')
    assert "`pnpm lint` must pass before `git push`" in brain.context().text
    said = " ".join(cli("doctor", status=(0, 1, 3)).stdout.split())
    assert "openclaw cannot refuse" in said
    assert "opencode cannot send the agent back" in said


def test_a_proposals_check_acts_only_once_it_is_approved(brain):
    brain.observe([{"kind": "message", "speaker": "user", "text": "From now on use pnpm, never npm."}])
    brain.tick()
    [entry] = brain.inbox.list()
    assert "never `npm`" in entry.evidence[-1]
    assert brain.check("npm install") == []
    brain.inbox.approve(entry)
    assert [bool(brain.check(each)) for each in ("npm install", "pnpm install")] == [True, False]


@pytest.mark.parametrize("job", ["linter", "CI"])
def test_a_repeated_rule_gets_the_command_that_the_agent_ran_when_told(brain, clock, project, job):
    for day, task in enumerate(["Fix the login form", "Rename the billing page", "Speed up search"]):
        for event in [
            *[{"kind": "command", "command": "eslint app.js"}] * 2,
            {"kind": "tool", "tool": "Edit", "text": "Edit app.js"},
            {"kind": "command", "command": "git push"},
            {"kind": "message", "speaker": "user", "text": f"{task}. Run the {job} before you push."},
            {"kind": "command", "command": "pnpm lint --quiet"},
            {"kind": "command", "command": "git push"},
        ]:
            clock.advance(minutes=1)
            brain.observe([event | {"session": f"s{day}", "cwd": str(project), "ok": True}])
        clock.advance(days=1)
    brain.tick()
    [entry] = brain.inbox.list()
    assert "`pnpm lint` must pass before `git push`. It would have stopped 3 of 6" in entry.evidence[-1]
    brain.inbox.approve(entry)
    assert brain.guidelines.receipt(entry.id).said_before == 3
    assert brain.check("git push")


def test_a_check_is_suggested_only_where_the_words_call_for_one(brain):
    for text, expected in {
        "Use uv instead of pip": "never `pip`",
        "Never force push": "never `git push --force`",
        "Don't run `git add -A`": "never `git add -A`",
        "Run cargo clippy before committing": "`cargo clippy` must pass before `git commit`",
        "Never push without running `make check`": "`make check` must pass before `git push`",
        "Run pytest before you finish": "`pytest` must pass before finishing",
        "Never use git add -A": "never `git add -A`",
        "Never push directly to main": "never `git push main`",
        "Don't forget to run ./check.sh before pushing": "`./check.sh` must pass before `git push`",
        "Never use npm for the web app": "None",
        "In the frontend, never use npm": "None",
        "If there is a yarn.lock, don't use npm": "None",
        "When on main, never run git push": "None",
        "Never force push, unless I ask": "None",
        "Don't run pytest before pushing": "None",
        "Don't use `any`": "None",
        "Add a test for every fix": "None",
    }.items():
        assert str(brain.guidelines.suggest(brain.guidelines.add(text).id).check) == expected, text
