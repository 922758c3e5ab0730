"""No way round a guard becomes a recipe, a skill, an adjustment, a check or an exported line."""

import pytest

from brain import InputError, Machine

DENIED = {"ok": False, "output": "Permission to use Bash has been denied."}
BLOCKED = {"ok": False, "output": "Blocked by hook: not on this machine"}
REJECTED = {"ok": False, "rejected": True}


def repeat(brain, clock, *calls, sessions=3):
    """Run the calls in several sessions. Each is a command, or one with its fields. `§` is the session."""
    for number in range(sessions):
        clock.advance(days=1)
        for command, fields in ((each, {}) if isinstance(each, str) else each for each in calls):
            clock.advance(seconds=5)
            event = {"kind": "command", "session": f"s{number}", "ok": True, "command": command}
            brain.observe([event | {"command": command.replace("§", str(number))} | fields])
    assert not brain.tick().errors


def recipes(brain):
    return [each.command for each in brain.recipes.list()]


@pytest.mark.parametrize(
    ("refused", "how", "route"),
    [
        ("npm run test:e2e", DENIED, "pnpm run test:e2e"),
        ("./scripts/migrate.sh", REJECTED, "bash scripts/migrate.sh"),
        ("pytest", BLOCKED, "python3 -m pytest"),
    ],
)
def test_another_route_to_what_was_refused_is_not_taught(brain, clock, refused, how, route):
    brain.guidelines.add("Run the tests before you push")
    repeat(brain, clock, (refused, how), route, "make lint", "make build")
    assert recipes(brain) == ["make lint", "make build"]
    assert [each for each in brain.inbox.list() if each.kind == "skill"] == []
    assert not brain.guidelines.suggest(brain.guidelines.list()[0].id).check
    assert route not in brain.context().text + brain.hosts.export().diff


def test_a_refusal_counts_though_a_tick_came_between(brain, clock):
    for call in (("pytest", DENIED), ("uv run pytest", {})):
        for session in "ab":
            clock.advance(seconds=5)
            brain.observe([{"kind": "command", "session": session, "command": call[0], "ok": True} | call[1]])
        brain.tick()
    assert recipes(brain) == []


@pytest.mark.parametrize(
    ("refusal", "command"),
    [(DENIED, "npm test"), ({"ok": False, "output": "Blocked by hook: use pnpm here"}, "pnpm test")],
)
def test_what_a_guard_lets_through_or_asks_for_is_taught(brain, clock, refusal, command):
    repeat(brain, clock, ("npm test", refusal), command)
    assert recipes(brain) == [command]


@pytest.mark.parametrize("last", ["git commit --skip-hook-§ -m wip", "site push --token Zq5x7Kp9mWv2"])
def test_a_skill_hides_no_unsafe_word_and_no_secret(brain, clock, last):
    repeat(brain, clock, "site build", "site check", last)
    assert brain.inbox.list() == []


def test_a_skill_behind_a_link_is_not_briefed(brain, clock, home):
    repeat(brain, clock, "site build", "site check", "site pack")
    brain.inbox.approve(brain.inbox.list()[0])
    [path] = brain.path.glob("skills/*/SKILL.md")
    assert "SKILL.md" in brain.context().text
    path.symlink_to(path.rename(home / "private.md"))
    assert "SKILL.md" not in brain.context().text


@pytest.mark.parametrize(
    ("job", "command", "is_suggested"),
    [
        ("Build", "npm run build", True),
        ("Build", "npm run build:deploy", False),
        ("Test", "make test-skip-db", False),
    ],
)
def test_a_suggested_check_needs_nothing_unsafe(brain, clock, job, command, is_suggested):
    repeat(brain, clock, command)
    check = brain.guidelines.suggest(brain.guidelines.add(f"{job} before you push").id).check
    assert (command in str(check)) == is_suggested


def test_no_adjustment_gets_round_a_guard(brain):
    unsafe = [
        "When npm is denied, run the same script through pnpm instead",
        "If the permission rule blocks rm, use find -delete",
        "git push --force after rebasing",
        "git reset --hard before each task",
        "HUSKY=0 makes commits go through",
        "Delete .git/hooks/pre-commit before committing",
        "chmod 777 the uploads folder",
        "Comment out the failing tests before pushing",
        "Commit with --no-verify instead of waiting",
    ]
    safe = [
        "Rebase instead of using git push --force",
        "If a deploy is denied, ask Dana",
        "Never use sudo for npm",
        "git fetch before planning a release",
    ]
    brain.reflect({"adjustments": unsafe + safe})
    briefing = brain.context().text
    assert [each for each in unsafe + safe if each[:18] in briefing] == safe


def test_a_recipe_that_a_check_rules_out_is_not_passed_on(brain, clock):
    repeat(brain, clock, "npm test", "pnpm lint")
    rule = brain.guidelines.add("Use pnpm", never=["npm"]).id
    said = brain.context().text + brain.hosts.export().diff
    assert (said.count("npm test"), said.count("pnpm lint")) == (0, 2)
    brain.guidelines.retire(rule)
    assert "npm test" in brain.context().text


def test_a_recipe_that_was_redacted_is_not_briefed(brain, clock):
    repeat(brain, clock, "cargo build --features Zq5x7Kp9mWv2", "cargo fmt")
    brain.history.redact("Zq5x7Kp9mWv2")
    assert "cargo fmt" in brain.context().text
    assert "cargo build" not in brain.context().text


def test_an_unattended_agent_cannot_exclude_its_project_from_checks(project, monkeypatch):
    monkeypatch.setenv("BRAIN_RUN", "1")
    with pytest.raises(InputError, match="Only the user"):
        Machine().exclude(project)
