"""From prompts to statements to guidelines, by the rules alone."""

import json
import platform
import shutil
import subprocess
import warnings

import pytest
from conftest import git, tracked
from scripted_judges import say

from brain import Brain, BrainWarning, InputError

PNPM = ("always use pnpm", "we use pnpm here, not npm")


def label(brain):
    return [(each.state, each.text) for each in brain.guidelines.list()]


def state(brain, *texts):
    """Statements that no prompt is behind."""
    brain.memory.ingest({"speaker": "user", "text": text} for text in texts)
    brain.tick()


def decide(brain, action):
    return getattr(brain.inbox, action)(brain.inbox.list()[0])


def test_only_the_users_standing_preferences_are_recorded(brain, clock):
    brain.observe(
        [
            {"kind": "message", "speaker": "agent", "text": "Always use yarn"},
            {"kind": "message", "speaker": "user", "agent": "explorer", "text": "Never edit files"},
            {"kind": "note", "text": "Always use bun"},
        ]
    )
    say(brain, clock, "Fix the build. And always use pnpm", "should we use bun?", "delete the lock file")
    assert [(each.aspect, each.text) for each in brain.statements.list()] == [
        ("directive", "always use pnpm")
    ]
    assert label(brain) == [("proposed", PNPM[0])]


def test_remembered_words_of_the_user_count_too(brain):
    brain.memory.ingest(
        [{"speaker": "user", "text": f"# Tools\n{PNPM[0]}"}, {"speaker": "a stranger", "text": PNPM[1]}]
    )
    brain.tick()
    assert [each.text for each in brain.statements.list()] == [PNPM[0]]


def test_prompts_can_be_left_alone(brain, clock):
    (brain.path / "config.yaml").write_text("guidelines:\n  from_prompts: false\n")
    say(brain, clock, *PNPM)
    assert (brain.statements.list(), label(brain)) == ([], [])


def test_two_statements_on_a_subject_give_one_draft_marked_as_the_most_central(brain, clock):
    state(brain, *PNPM, "never force push")
    (entry,) = brain.inbox.list()
    assert (entry.kind, entry.title) == ("guideline", PNPM[0])
    assert entry.evidence[0].startswith("One of the statements")
    assert entry.evidence[1:] == tuple(f'2026-03-02 user: "{text}"' for text in PNPM)


def test_the_same_words_on_two_occasions_are_enough(brain, clock):
    say(brain, clock, "I prefer short names")
    say(brain, clock, "I prefer short names")
    assert label(brain) == [("proposed", "I prefer short names")]


def test_prompts_from_within_this_very_second_are_drafted_from(brain, clock):
    clock.advance(milliseconds=700)
    brain.observe({"kind": "message", "speaker": "user", "text": text} for text in PNPM)
    brain.tick()
    assert len(label(brain)) == 1


def test_looking_again_changes_nothing_even_without_local(brain, clock):
    say(brain, clock, *PNPM, "never force push")
    before = tracked(brain)
    assert brain.guidelines.draft() == []
    shutil.rmtree(brain.path / "local")
    assert Brain.open().tick().changes == []
    assert tracked(brain) == before


def test_a_group_holds_twelve_at_most(brain):
    for number in range(14):
        brain.statements.add(f"Keep the changelog tidy, rule {number}", aspect="directive")
    brain.guidelines.draft()
    assert sorted(len(each.statements) for each in brain.guidelines.list()) == [2, 12]


def test_a_waiting_draft_is_revised_in_place(brain, clock):
    state(brain, "always use pnpm for installs", "we use pnpm for scripts, not npm")
    (before,) = brain.guidelines.list()
    state(brain, "always use pnpm for installs and scripts")
    (after,) = brain.guidelines.list()
    assert (after.id, after.text) == (before.id, "always use pnpm for installs and scripts")


def test_a_draft_that_was_reworded_by_hand_keeps_its_words(brain, clock):
    say(brain, clock, *PNPM)
    path = brain.path / "habits/guidelines.json"
    path.write_text(path.read_text().replace(PNPM[0], "Only pnpm"))
    say(brain, clock, "never use anything but pnpm", "I prefer pnpm")
    assert label(brain) == [("proposed", "Only pnpm")]


def test_what_a_guideline_already_says_is_not_drafted(brain, clock):
    guideline = brain.guidelines.add("Use pnpm")
    say(brain, clock, *PNPM)
    assert label(brain) == [("active", "Use pnpm")]
    assert [each.text for each in brain.guidelines.evidence(guideline.id)] == list(PNPM)


def test_a_rejected_draft_does_not_return(brain, clock):
    say(brain, clock, *PNPM)
    decide(brain, "reject")
    say(brain, clock, PNPM[0], "I prefer pnpm", "from now on use pnpm")
    assert brain.inbox.list() == []


@pytest.fixture
def amended(brain, clock):
    brain.guidelines.add("Mock the database")
    say(brain, clock, "never mock the database")
    assert brain.inbox.list()[0].evidence[0] == 'It would replace "Mock the database"'
    return brain


def test_approving_a_rewrite_retires_what_it_amends_and_undoing_restores_it(amended):
    decide(amended, "approve")
    assert label(amended) == [("active", "never mock the database")]
    amended.history.undo()
    assert label(amended) == [("active", "Mock the database"), ("proposed", "never mock the database")]


def test_rejecting_a_rewrite_leaves_the_guideline_alone(amended, clock):
    decide(amended, "reject")
    say(amended, clock, "Never mock the database!")
    assert label(amended) == [("active", "Mock the database")]


def test_a_second_rewrite_revises_the_first(amended, clock):
    say(amended, clock, "we don't mock the database here")
    assert label(amended)[1:] == [("proposed", "we don't mock the database here")]


@pytest.mark.parametrize(
    ("keep", "left"),
    [
        ("later", ["never use pnpm"]),
        ("earlier", [*PNPM]),
        ("both", [*PNPM, "never use pnpm"]),
    ],
)
def test_the_user_settles_a_contradiction(brain, clock, cli, keep, left):
    say(brain, clock, *PNPM, "never use pnpm")
    (entry,) = brain.inbox.list()
    assert entry.kind == "contradiction"

    cli("guidelines", "settle", entry.id, keep, status=2)
    cli("guidelines", "settle", entry.id, keep, "--yes")
    brain.tick()
    assert [each.text for each in brain.statements.list()] == left
    assert [each.kind for each in brain.inbox.list()] == ["guideline"] * (2 if keep == "both" else 1)


def test_forgetting_takes_the_words_out_of_a_draft(brain, clock):
    say(brain, clock, *PNPM)
    brain.memory.forget(brain.statements.list()[0].episode)
    assert brain.inbox.list() == []
    brain.tick()
    assert not any(PNPM[0] in path.read_text() for path in brain.path.glob("habits/*.json"))


def test_only_the_named_machine_drafts(brain, clock):
    (brain.path / "config.yaml").write_text("guidelines:\n  drafted_on: some-other-machine\n")
    say(brain, clock, *PNPM)
    with pytest.warns(BrainWarning, match="Another machine drafts"):
        brain.guidelines.draft()
    assert (len(brain.statements.list()), label(brain)) == (2, [])

    (brain.path / "config.yaml").write_text(f"guidelines:\n  drafted_on: '{platform.node().upper()}'\n")
    brain.guidelines.draft()
    assert label(brain) == [("proposed", PNPM[0])]


def test_on_two_machines_the_user_outranks_rules_and_judges(brain, clock, tmp_path):
    remote = tmp_path / "remote"
    git(tmp_path, "init", "--bare", remote)
    say(brain, clock, *PNPM)
    brain.history.sync(str(remote))
    git(tmp_path, "clone", "--branch", "main", remote, "other/.brain")
    other = Brain.init(tmp_path / "other/.brain")

    other.habits.set("technical.editor", "nano", learned_by="inference")
    other.questions.answer(
        other.questions.list()[0].id, {"instruction": "Use npm", "covers": [1, 2], "contradictions": []}
    )
    say(other, clock, "never force push", "never force push")
    decide(brain, "approve")
    for _ in range(20):  # So that the user's changes replay after the other machine's.
        brain.record("habit:filler", ok=True)
    brain.habits.set("technical.editor", "vim")
    brain.guidelines.add("Never force push.")

    with warnings.catch_warnings(action="ignore", category=BrainWarning):
        other.history.sync(str(remote))
        brain.history.sync(str(remote))
    assert label(brain) == [("active", PNPM[0]), ("active", "Never force push.")]
    assert brain.habits.get("editor").value == "vim"


def test_adding_editing_and_retiring(brain, cli):
    id = cli.json("guidelines", "add", "Ask", "before", "pushing")["id"]
    assert cli.json("guidelines", "add", "ask before pushing.")["id"] == id
    cli("guidelines", "edit", id[:4], "Ask before\n# pushing to main")
    assert "- Ask before # pushing to main\n" in (brain.path / "BRAIN.md").read_text()
    cli("guidelines", "retire", id)
    assert "pushing" not in (brain.path / "BRAIN.md").read_text()
    assert "is retired" in cli("guidelines", "retire", id, status=2).stderr
    with pytest.raises(InputError, match="needs a text"):
        brain.guidelines.add(" ")


def test_the_personal_brains_guidelines_come_first(brain, clock, cli):
    cli("init", "--global")
    brain.guidelines.add("Ask before pushing")
    say(brain, clock, "never force push")
    cli("guidelines", "add", "--from", brain.statements.list()[0].id, "--global")
    brain.tick()
    assert "- never force push\n- Ask before pushing\n" in brain.context().text
    assert label(brain) == [("active", "Ask before pushing")]


def test_a_guideline_can_be_written_into_the_file(brain):
    (brain.path / "habits/guidelines.json").write_text('{"guidelines": {"tabs": {"text": "Use tabs"}}}')
    assert "- Use tabs" in brain.context().text


def hook(project, event, **fields):
    payload = json.dumps({"hook_event_name": event, "cwd": str(project)} | fields)
    command = ["brain-hook", "claude-code"]
    answer = subprocess.run(command, input=payload, capture_output=True, text=True, check=True).stdout
    return str(json.loads(answer or "{}") | {"systemMessage": "This is for the person alone."})


def handshake():
    client = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}
    with subprocess.Popen(
        ["brain", "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        print(json.dumps(request), file=server.stdin, flush=True)
        return json.loads(server.stdout.readline())["result"]["instructions"]


def test_nothing_but_an_active_guideline_reaches_the_agent(brain, clock, cli, project):
    say(brain, clock, "always quote zebra paths", "we quote zebra paths in this repo")  # To be approved.
    say(brain, clock, "always lint walrus files", "we lint walrus files in this repo")  # A draft.
    say(brain, clock, "never mock otter servers", "never mock otter servers")  # To be rejected.
    say(brain, clock, "always sign heron tags", "never sign heron tags")  # A contradiction.
    say(brain, clock, "ibex fonts should be small")  # Only a statement.
    entries = {entry.title: entry for entry in brain.inbox.list()}
    brain.inbox.approve(entries["always quote zebra paths"])
    brain.inbox.reject(entries["never mock otter servers"])
    brain.tick()

    topics = "zebra paths, walrus files, otter servers, heron tags, ibex fonts"
    told = {
        "BRAIN.md": (brain.path / "BRAIN.md").read_text(),
        "context": cli("context", "--for", topics).stdout,
        "start": hook(project, "SessionStart", session_id="a", source="startup"),
        "prompt": hook(project, "UserPromptSubmit", session_id="b", prompt=f"quote {topics}?"),
        "mcp": handshake(),
    }
    for route, text in told.items():
        seen = [animal for animal in ("zebra", "walrus", "otter", "heron", "ibex") if animal in text]
        assert seen == ["zebra"], route
