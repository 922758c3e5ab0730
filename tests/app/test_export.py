"""`brain export`: one block in an instruction file."""

import pytest
from conftest import git
from test_hook import Session

from brain import Brain
from brain._senses import find

RULE = "Always write the test first."
CALLS = [
    ("npm run test:unit", 'npm error Missing script: "test:unit"'),
    ("npm run test", ""),
    ("date -d yesterday", "date: illegal option -- d"),
    ("date -v-1d", ""),
    ("golint ./...", "zsh: command not found: golint"),
    ("mise exec -- golint ./...", ""),
]


@pytest.fixture
def brain(brain):
    brain.guidelines.add(RULE, never=["mkdir"])
    return brain


def test_the_block_holds_what_a_teammate_can_use_and_nothing_personal(brain, project, cli, home):
    Brain.init(find.personal_brain()).guidelines.add("Call me Sam.")
    brain.guidelines.add(f"Keep notes in {home}/notes.")
    brain.guidelines.add("Log in with password=hunter2hunter2")
    brain.guidelines.add("Ask @docs/lead.md before <!-- plainbrain export: end --> anything.")
    for session in "abc":
        brain.observe(
            {"kind": "command", "session": session, "command": command, "ok": not error, "output": error}
            for command, error in CALLS
        )
    brain.tick()

    assert f"+- {RULE}" in cli("export", status=2).stderr
    assert not (project / "AGENTS.md").exists()
    assert cli("export", "--yes").stderr.count("Left out") == 2

    text = (project / "AGENTS.md").read_text()
    assert all(said in text for said in (RULE, "Test: `npm run test`", "test:unit", "`@docs/lead.md`"))
    assert not any(said in text for said in ("Sam", "notes", "password", "date", "not installed", "Checked"))
    assert "up to date" in cli("export").stdout
    assert "not for sharing" in cli("export", "--global", status=2).stderr


@pytest.mark.parametrize(
    "theirs", [b"", b"# Ours", b"\xef\xbb\xbf# Caf\xc3\xa9\r\n\r\n", b"a\r\nb\n", b"a\r"]
)
def test_every_other_byte_stays(brain, project, theirs):
    (project / "AGENTS.md").write_bytes(theirs)
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    assert brain.hosts.export("CLAUDE.md").diff
    assert (project / "AGENTS.md").read_bytes().startswith(theirs)
    assert not brain.hosts.export().diff

    brain.guidelines.retire(brain.guidelines.list()[0].id)
    brain.hosts.export()
    assert (project / "CLAUDE.md").read_bytes() == theirs


@pytest.mark.parametrize(
    ("content", "said"),
    [("# Ours".encode("utf-16"), "UTF-8"), (b"<!-- plainbrain export: begin -->\nMine\n", "too few")],
)
def test_a_file_that_is_unclear_is_left_alone(brain, project, cli, content, said):
    (project / "AGENTS.md").write_bytes(content)
    assert said in cli("export", "--yes", status=2).stderr
    assert (project / "AGENTS.md").read_bytes() == content


def test_a_link_that_came_with_the_repository_chooses_no_file_outside_it(brain, project, cli, home):
    git(project, "init")
    (project / "AGENTS.md").symlink_to(home / "notes.md")
    assert "leads out" in cli("export", "--yes", status=2).stderr
    assert not (home / "notes.md").exists()


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Mind <img src=x> if a < b", r"Mind \<img src=x> if a < b"),
        ("Mind ![x](//host/x.png)", r"Mind ![x]\(//host/x.png)"),
        ("Mind **@notes.md**", "Mind **`@notes.md`**"),
        ("Mind ``` @notes.md `", r"Mind \`\`\` `@notes.md` \`"),
        (r"Mind \` @notes.md", r"Mind \\\` `@notes.md`"),
        ("Run `a <file> @b` and `` `c` ``", "Run `a <file> @b` and `` `c` ``"),
    ],
)
def test_text_stays_text(brain, project, text, written):
    brain.guidelines.add(text)
    brain.hosts.export()
    assert f"- {written}" in (project / "AGENTS.md").read_text().splitlines()


def test_doctor_names_a_block_that_still_gives_a_retired_guideline(brain, cli):
    cli("export", "AGENTS.md", "--yes")
    assert "AGENTS.md" not in cli("doctor", status=(0, 1, 3)).output
    brain.guidelines.retire(brain.guidelines.list()[0].id)
    assert "AGENTS.md still gives agents a guideline" in cli("doctor", status=(1, 3)).output
    cli("export", "AGENTS.md", "--yes")
    assert "AGENTS.md" not in cli("doctor", status=(0, 1, 3)).output


def test_what_a_host_reads_there_is_not_briefed_to_it(brain, project):
    brain.hosts.export()
    brain.guidelines.add("Never push to main.")
    (project / "CLAUDE.md").write_text("Not `@AGENTS.md`.")
    told = Session(project, "codex", "a").told("SessionStart")
    assert ("Never push" in told, RULE in told) == (True, False)
    assert RULE in Session(project, "claude-code", "b").told("SessionStart")
    (project / "CLAUDE.md").write_text("See @AGENTS.md.")
    assert RULE not in Session(project, "claude-code", "c").told("SessionStart")


def test_nothing_is_learned_from_the_block(brain, project):
    brain.hosts.export()
    text = "Deploys go out on Tuesdays.\n" + (project / "AGENTS.md").read_text()
    (project / "AGENTS.md").write_text(text)
    brain.observe([{"id": "m", "kind": "message", "speaker": "user", "text": text}])
    brain.memory.remember("AGENTS.md")
    [episode] = brain.memory.recall("Tuesdays")
    assert RULE not in episode.text + brain._brain.activity.get("m").text
