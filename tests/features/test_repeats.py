"""Rules that are found because the user keeps saying them."""

import json
import shutil
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import pytest
from conftest import tracked
from hypothesis import example, given, settings
from hypothesis import strategies as st

from brain import Brain, InputError
from brain._features.guidelines.repeats.finder import find
from brain._features.guidelines.repeats.model import Ledger
from brain._features.guidelines.repeats.sayings import Message, remember

LINT = (
    "Add a search box to the header, and run the linter before you push",
    "the footer overlaps on phones. can you run the linter this time?",
    "Rename the export button. Also please run the linter before you push",
)
LINT_RULE = "Run the linter before you push."
_sessions = count()


@pytest.fixture
def tell(brain, clock):
    def tell(*prompts, days=1, **fields):
        """Type each prompt in a session of its own, some days after the last."""
        for prompt in prompts:
            clock.advance(days=days)
            message = {"kind": "message", "speaker": "user", "session": f"s{next(_sessions)}", "text": prompt}
            brain.observe([message | fields])
        assert brain.tick().errors == []

    return tell


def proposed(brain):
    return [each.text for each in brain.guidelines.list() if each.state == "proposed"]


@pytest.mark.parametrize(
    ("prompts", "rule"),
    [
        (LINT, LINT_RULE),
        (
            ["fix the pager and add a test", "did you add tests too?", "can we add some tests for this?"],
            "Before you finish a change, add tests.",
        ),
        (
            [
                "open a PR, then wait for CI",
                "push and monitor CI",
                "watch CI until it's green",
                "monitor CI please",
            ],
            "After you push, wait for CI.",
        ),
        (
            ["address the review comments", "look at the PR feedback", "ok, address the PR comments"],
            "When a pull request is reviewed, address the review comments.",
        ),
        (
            ["merge it when green", "merge once CI passes", "thanks. merge once CI passes"],
            "Merge once CI passes.",
        ),
        (
            ["commit and update the changelog", "commit, then udpate the changelog"],
            "When you commit, update the changelog.",
        ),
        (
            ["save the notes in scratch", "fix the menu, and put logs in scratch", "keep drafts in scratch"],
            "Save the notes in scratch.",
        ),
        (["Fix the menu. Run the checks before you push"] * 3, "Run the checks before you push."),
        (["why aren't you using fixtures?"] * 3, "Use fixtures."),
        (["no emojis"] * 3, "No emojis."),
        (["shorter answers pls"] * 3, "Shorter answers."),
        (["rubocop before committing"] * 3, "Rubocop before committing."),
        (["give me a plan first"] * 3, "Give me a plan first."),
        (["leave vendor/ alone"] * 3, "Leave vendor/ alone."),
        (["open a pr, as draft"] * 3, "When I ask you to hand in work, open a pr, as draft."),
        (["when you change the format update spec.md"] * 3, "When you change the format update spec.md."),
        (
            ["drop the flag, no backwards compatibility needed", "we don't need backward compatibility"] * 2,
            "No backwards compatibility needed.",
        ),
        (
            ["corrige o menu, e roda os testes antes do commit", "roda os testes antes do commit por favor"]
            * 2,
            "Roda os testes antes do commit.",
        ),
        (["修改登录页面，用中文写注释", "加一个导出按钮，用中文写注释", "请用中文写注释"], "用中文写注释"),
        (["From now on, sign every tag"], "Sign every tag."),
        (["Dorénavant, écris les tests en premier."], "Dorénavant, écris les tests en premier."),
        (
            ["今後はコミットメッセージを英語で書いてください。"],
            "今後はコミットメッセージを英語で書いてください。",
        ),
    ],
)
def test_a_rule_is_proposed_without_the_tasks_around_it(brain, tell, prompts, rule):
    tell(*prompts)
    (proposal,) = brain.guidelines.list()
    assert (proposal.state, proposal.text, len(proposal.prompts)) == ("proposed", rule, len(prompts))


def test_what_recurs_and_is_no_rule_is_not_proposed(brain, tell):
    talk = [
        "yes, continue",
        "commit and push",
        "check the status",
        "the tests are still failing",
        "fix the failing tests",
        "review the changes in this branch",
        "skip the linter this time",
        "I get:\n```\nerror: run the linter first\n```\n> Always run the formatter",
        "/release\n# Release\nUpdate the changelog. Always run the tests.",
        "no such file is found",
        "haz commit y push de los cambios",
    ]
    tell(*talk * 3)
    assert proposed(brain) == []


@pytest.mark.parametrize(
    "rules",
    [
        ["Run npm run lint before you push.", "Run npm run typecheck before you push."],
        ["Never commit without running make check", "Never commit without running `make gen`"],
    ],
)
def test_orders_to_run_different_commands_are_different_rules(brain, tell, rules):
    tell(*rules * 3)
    assert sorted(proposed(brain)) == sorted(rules)


@pytest.mark.parametrize("rule", ["Answer in British English.", "Use pnpm instead of npm.", "Be concise."])
def test_a_manner_is_not_tied_to_the_moment_at_which_it_was_said(brain, clock, rule):
    for session in "abc":
        for speaker, text in (("agent", "Done."), ("user", rule)):
            clock.advance(hours=12)
            brain.observe([{"kind": "message", "speaker": speaker, "session": session, "text": text}])
    brain.tick()
    assert proposed(brain) == [rule]


def test_a_report_that_starts_with_no_is_no_ban(brain, tell):
    tell(*["no more errors", "no difference at all", "no luck", "do the rest"] * 4)
    assert proposed(brain) == []


def test_one_session_or_a_message_sent_again_is_no_repetition(brain, tell):
    tell(*["add a test"] * 3, session="one")
    tell(*["use the parser from the config package"] * 2, days=0)
    assert proposed(brain) == []


def test_an_order_is_never_worded_as_leave_to_push(brain, tell):
    tell(*["push it and open a PR"] * 3)
    assert proposed(brain) == ["When I ask you to hand in work, open a PR."]


@pytest.mark.parametrize(
    ("reply", "fields", "note"),
    [
        ("Done: the export works.", {}, "after the agent said it was done"),
        ("", {"rejected": True}, "rejecting a call"),
        ("Reading the files.", {}, None),
    ],
)
def test_an_order_weighs_more_where_it_corrects_the_agent(brain, clock, tell, reply, fields, note):
    for session in "ab":
        clock.advance(days=1)
        brain.observe([{"kind": "message", "speaker": "agent", "session": session, "text": reply or "…"}])
        clock.advance(minutes=1)
        tell("regenerate the client", days=0, session=session, **fields)
    assert [note in entry.evidence[1] for entry in brain.inbox.list()] == ([True] if note else [])


def test_the_rejected_call_says_when_a_rule_holds(brain, clock, tell):
    for session in "ab":
        clock.advance(days=1)
        brain.observe([{"kind": "command", "command": "git push -u", "session": session, "rejected": True}])
        tell("run the linter first", days=0, session=session, rejected=True)
    assert proposed(brain) == ["Before you push, run the linter."]


def test_a_rule_said_once_a_month_adds_up_and_no_prompt_is_committed(brain, tell):
    for task in ("Rename the walrus page", "Remove the otter banner", "Move the heron menu"):
        assert proposed(brain) == []
        tell(f"{task}, and regenerate the client", days=40)
        tell("thanks", days=35)
    assert not any("walrus" in path.read_text() for path in brain.path.glob("local/activity/*"))
    assert brain.inbox.list()[0].evidence[0] == "Something you said 3 times in 3 sessions:"
    committed = (path for path in brain.path.rglob("*.json*") if "local" not in path.parts)
    assert not any("otter" in path.read_text() for path in committed)


def test_the_inbox_counts_and_quotes_and_the_proposal_keeps_its_id(brain, tell):
    tell(*LINT)
    (before,) = brain.inbox.list()
    tell("run the linter", "run the linter again", session="last")
    (entry,) = brain.inbox.list()
    assert entry.id == before.id
    assert entry.evidence[0] == "Something you said 5 times in 4 sessions:"
    assert sum("run the linter" in line for line in entry.evidence[1:4]) == 3


def test_without_local_a_proposal_stays_and_is_not_doubled(brain, tell):
    tell("did you add tests?", "add a test", "please add tests")
    before = tracked(brain)
    shutil.rmtree(brain.path / "local")
    brain = Brain.open()
    assert (brain.tick().changes, tracked(brain)) == ([], before)
    assert "3 messages that this machine does not have" in brain.inbox.list()[0].evidence[0]
    tell("add tests", "add a test please")
    assert len(proposed(brain)) == 1


def test_the_inbox_holds_the_best_five_and_the_next_moves_up(brain, tell):
    rules = [
        "add tests",
        "run the linter",
        "update the docs",
        "wait for CI",
        "squash the fixups",
        "pin versions",
    ]
    tell(*rules * 2, *rules[:5])
    shown = brain.inbox.list()
    assert [each.title for each in shown] == proposed(brain)[:5]
    last = brain.guidelines.list()[5]
    assert "versions" in brain.inbox.get(last.id).title
    brain.inbox.reject(shown[0])
    assert brain.inbox.list()[-1].id == last.id


@pytest.mark.parametrize("decide", ["reject", "approve"])
@pytest.mark.parametrize(
    ("first", "later"),
    [
        (LINT, ["lint before pushing", "please lint your changes", "always run the linter before a push"]),
        (["add a test", "add tests"], ["write unit tests", "create a regression test"]),
        (["address the review comments"] * 2, ["go and check the PR feedback", "look at copilot's comments"]),
    ],
)
def test_a_decided_rule_does_not_return_in_other_words(brain, tell, decide, first, later):
    tell(*first)
    (entry,) = brain.inbox.list()
    getattr(brain.inbox, decide)(entry)
    tell(*later * 3)
    assert proposed(brain) == []


def test_rejecting_a_rule_does_not_silence_its_opposite_or_its_neighbour(brain, tell):
    tell("add a test", "add tests")
    brain.inbox.reject(brain.inbox.list()[0])
    tell(*["don't add tests", "run the tests"] * 3)
    assert sorted(proposed(brain)) == ["Before you finish a change, run the tests.", "Don't add tests."]


@pytest.mark.parametrize(
    "file",
    ["CLAUDE.md", "AGENTS.md", "GEMINI.md", "~/.codex/AGENTS.md", "~/.claude/projects/{}/memory/lint.md"],
)
def test_what_the_agent_is_already_told_is_not_proposed(brain, project, tell, file):
    folder = "".join(letter if letter.isalnum() else "-" for letter in str(project))
    path = project / Path(file.format(folder)).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"\xef\xbb\xbf# Rules\r\n\r\n- Run the **linter** before pushing.\r\n")
    tell(*LINT[:2])
    assert brain.inbox.list() == []

    tell(LINT[2])
    (entry,) = brain.inbox.list()
    assert (entry.kind, proposed(brain)) == ("reminder", [])
    assert f'{path.name} already says "Run the **linter** before pushing."' in entry.evidence[0]
    brain.inbox.reject(entry)
    tell(*LINT)
    assert brain.inbox.list() == []


def test_a_repeated_instruction_comes_with_a_check(brain, project, tell):
    (project / "CLAUDE.md").write_text("Run `ruff check` before you push.\n")
    tell(*["run `ruff check` before you push"] * 3)
    (entry,) = brain.inbox.list()
    brain.inbox.approve(entry)
    assert str(brain.guidelines.get(entry.id).check) == "`ruff check` must pass before `git push`"


def test_a_proposal_follows_the_instruction_files(brain, project, tell):
    tell(*LINT[:2])
    for text, expected in [("Run the linter.", []), ("Never run the linter.", [LINT_RULE])]:
        (project / "AGENTS.md").write_text(text)
        brain.tick()
        assert proposed(brain) == expected


def test_the_agent_words_merges_and_declines_drafts_but_approves_none(brain, cli, tell):
    tell(*["add a test", "cover the change with a spec", "run the benchmark"] * 3)
    wanted = {"add a test": "Add a test for each change.", "run the benchmark": None}
    for question in cli.json("ask", "--kind", "wording"):
        if (said := question["evidence"][0]) in wanted:
            with pytest.raises(InputError, match="200"):
                brain.questions.answer(question["id"], {"instruction": "Add a test. " * 20})
            cli("answer", question["id"], json.dumps({"instruction": wanted[said]}))
    (question,) = cli.json("ask", "--kind", "merge")
    cli(
        "answer",
        question["id"],
        json.dumps({"repeats": [{"drafts": [1, 2], "instruction": "Test each change."}]}),
    )

    tell("add a test", "cover the change with a spec", "run the benchmark")
    (entry,) = brain.inbox.list()
    assert (entry.title, proposed(brain)) == ("Test each change.", ["Test each change."])
    assert "Something you said 8 times in 8 sessions:" in entry.evidence


WORDS = """always never no don't the a it this and then before you push please some first when with
use check add fix run tests lint pr ci green comments from now on y 测试 。 , . ? ( ` @"""


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=6).map(" ".join), max_size=12))
@example(["always check", "测试， ，测试"])
def test_any_words_give_short_rules_or_none(texts):
    said = (
        Message(f"m{n}", f"s{n}", datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=n), text)
        for n, text in enumerate(texts * 3)
    )
    for finding in find(remember(Ledger(), said), [], {"AGENTS.md": "Run the tests."}):
        assert 0 < len(finding.text) <= 200
        assert finding.quotations


def test_a_redacted_rule_is_no_longer_proposed(brain, cli, tell):
    tell(*["regenerate the walrus client"] * 3)
    cli("redact", "regenerate the walrus client", "--yes")
    Brain.open().tick()
    assert proposed(Brain.open()) == []


def test_a_secret_in_a_rule_is_masked(brain, tell):
    token = "ghp_" + "a1B2" * 9
    tell(*[f"always log in with the token {token}"] * 2)
    assert len(proposed(brain)) == 1
    assert not any(token.encode() in path.read_bytes() for path in brain.path.rglob("*.json*"))
