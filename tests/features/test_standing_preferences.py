import pytest

from brain._features.guidelines.polarity import polarity_of
from brain._features.guidelines.preferences import lasting_preferences


def found(prompt):
    return [(each.aspect, each.text) for each in lasting_preferences(prompt)]


@pytest.mark.parametrize(
    "rule",
    [
        "Never run migrations by hand",
        "we don't vendor anything in this repo",
        "From now on, link the ticket",
        "Handlers should return typed errors",
        "When writing SQL, list the columns",
        "stop adding banners to files",
        "Use ruff, not flake8",
        "don’t use wildcard imports",
    ],
)
def test_a_rule_is_a_directive(rule):
    assert found(rule) == [("directive", rule)]


@pytest.mark.parametrize(
    "taste", ["I can't stand cilantro.", "I prefer short names", "I'm allergic to cats."]
)
def test_a_taste_is_a_preference(taste):
    assert found(taste) == [("preference", taste)]


@pytest.mark.parametrize(
    "prompt",
    [
        "Should we always use ruff?",
        "why do we never cache this",
        "naming conventions",
        "use the staging bucket",
        "add unit tests for billing",
        "don't add tests for now",
        "I prefer the second one",
        "it always crashes on start",
        "never mind",
        "Sort archived invoices last.",
        "Emails are sent twice, find out why",
        "Fix this:\n```\nNever call close twice\n```",
        "> Always use ruff\nis what the wiki says",
        "Always use ruff. " + "x" * 5000,
        "",
    ],
)
def test_questions_topics_orders_and_pasted_text_are_not(prompt):
    assert found(prompt) == []


def test_only_the_rule_is_taken_from_a_prompt():
    prompt = "The build is red, have a look.\r\nOh and please always run ruff first. Thanks!"
    assert found(prompt) == [("directive", "always run ruff first.")]


def test_the_task_before_a_rule_is_left_out():
    prompt = "Show the balance on the invoice, and run the linter before you push"
    assert found(prompt) == [("directive", "run the linter before you push")]


def test_a_rule_that_points_back_keeps_what_it_points_at():
    prompt = "You reformatted the whole file. Never do that again."
    assert found(prompt) == [("directive", prompt)]


@pytest.mark.parametrize(
    ("one", "other", "opposed"),
    [
        ("Use tabs for indentation, always", "Use spaces for indentation, never tabs", True),
        ("Use tabs in Makefiles", "Use spaces for indentation, never tabs", False),
        ("Write plain SQL, avoiding joins", "Write plain SQL and avoid joins", False),
        ("Always use pnpm", "Never use pnpm", True),
        ("Use tabs, not spaces", "use spaces instead of tabs", True),
        ("We mock the database", "we don't mock the database here", True),
        ("I love spicy food", "I strongly dislike spicy food.", True),
        ("Always use pnpm", "Use pnpm, not npm", False),
        ("Always use pnpm", "Never use pnpm in Docker images", False),
        ("Never push to main", "Don't push to main", False),
        ("Never push without running tests", "Always run tests before pushing", False),
        ("Don't forget to sign release tags", "Always sign release tags", False),
        ("I dislike water and avoid scuba diving", "I dislike scuba diving", False),
        ("Snapshot tests are banned", "We use snapshot tests", True),
    ],
)
def test_opposed_statements(one, other, opposed):
    assert polarity_of(one).opposes(polarity_of(other)) is opposed
    assert polarity_of(other).opposes(polarity_of(one)) is opposed


def test_a_rule_is_kept_without_the_asking_around_it():
    [found] = lasting_preferences("Can you always run the tests?")
    assert found.text == "always run the tests"
