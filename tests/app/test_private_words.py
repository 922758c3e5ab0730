"""What a prompt says stays in `local/`, secrets reach no file, and what is forgotten is not shown."""

import json

from conftest import git, tracked

RULE = "Never schedule deploys on Thursdays because I have physiotherapy then."
QUESTION = "Why does the invoice export lose its totals?"


def say(brain, text, **fields):
    brain.observe([{"kind": "message", "speaker": "user", "session": "s", "text": text} | fields])


def committed(brain):
    brain.tick()
    return git(brain.path, "log", "--patch", "--all") + str(tracked(brain))


def holding(brain, word):
    """The files, outside git's own, that hold it."""
    paths = (path for path in brain.path.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(brain.path)) for path in paths if word in path.read_bytes().lower()}


def test_of_a_prompt_only_the_rule_is_committed(brain):
    say(brain, "The office closes on Friday. Always use pnpm here. Dana is leaving.\nNever do that again.")
    history = committed(brain)
    assert "Always use pnpm here." in history
    assert "office" not in history
    assert "Dana" not in history


def test_redacting_a_prompt_names_the_sentence_that_was_kept_as_a_rule(brain, cli):
    say(brain, prompt := f"The office closes on Friday. {RULE}")
    brain.tick()
    said = cli("redact", prompt, "--yes").stdout
    assert "Sentence 2 of the text is also kept" in said
    assert "Sentence 1" not in said
    assert "Sentence" not in cli("redact", RULE, "--yes").stdout
    assert holding(brain, b"physiotherapy") == set()


def test_a_prompt_that_bears_on_a_loop_or_closes_it_is_referred_to(brain, clock, cli):
    loop = brain.loops.open(QUESTION)
    say(brain, "The invoice export loses totals for Okonkwo", id="touch")
    assert "Okonkwo" not in committed(brain)
    assert brain.loops.get(loop.id).evidence == ("touch",)
    assert "Okonkwo" in cli("loops", "show", loop.id).stdout

    clock.advance(hours=1)
    say(brain, "Okonkwo fixed the invoice export losing its totals.", id="cause")
    brain.reflect()
    assert "Okonkwo" not in committed(brain)
    closed = brain.loops.get(loop.id)
    assert (closed.state, closed.resolved_by) == ("closed", "cause")
    assert "Okonkwo fixed" in closed.answer
    assert all(name.startswith("local/activity") for name in holding(brain, b"okonkwo"))


def test_prompts_that_repeat_are_quoted_by_no_insight(brain, clock, cli):
    for number in range(12):
        clock.advance(hours=7)
        say(brain, "Okonkwo wants the ledger", id=f"m{number}", session=f"s{number}", ok=False)
    cli("insights")
    assert "okonkwo" not in committed(brain).lower()


def test_forgotten_wording_is_in_no_derived_file_and_the_rest_is_listed(brain, clock, cli):
    brain.loops.open("When do we schedule deploys on Thursdays?")
    for number, text in enumerate([RULE, RULE.replace("Never", "Do not ever"), "ok", "go on"]):
        say(brain, text, id=f"p{number}")
    brain.tick()
    assert "physiotherapy" in brain.guidelines.list()[0].text
    cli("report")
    assert "local/report.html" in holding(brain, b"physiotherap")

    remains = "\n".join(brain.memory.forget("p0", "p1").remains)

    for shown in (brain.report(), cli("inbox", "list").stdout, cli("context").stdout):
        assert "physiotherapy" not in shown
        assert "Never schedule" not in shown
    left = {name for name in holding(brain, b"physiotherap") if "index.sqlite" not in name}
    left = {name for name in left if "activity.sqlite" not in name}
    assert {name.split("/")[-2] for name in left} == {"mutations", "activity"}
    assert all(name in remains for name in left)


def test_forget_names_an_approved_guideline_and_other_files_that_keep_the_words(brain, cli):
    say(brain, RULE, id="p")
    brain.tick()
    cli("guidelines", "add", "--from", brain.statements.list()[0].id)
    remains = "\n".join(brain.memory.forget("p").remains)
    assert f"active guideline {brain.guidelines.list()[0].id}" in remains
    assert "habits/guidelines.json" in remains


def test_no_way_in_lets_a_secret_reach_a_file_or_a_commit(brain, cli, project):
    secret = "q7Zx4Kp9mWv2"
    text = f'Deploy with {{"password": "{secret}"}} and curl -su bob:{secret} today'
    (project / "note.md").write_text(f"---\ntags: [token={secret}]\n---\n{text}")
    (project / "events.jsonl").write_text(
        json.dumps({"kind": "note", "text": "x", "env": {"DB_PASS": secret}})
    )
    for arguments in [
        ("note", text),
        ("remember", "--text", text, "--label", f"token={secret}"),
        ("remember", "note.md"),
        ("import", "events.jsonl"),
        ("statements", "add", text, "--aspect", "preference"),
        ("statements", "add", "-s", "staging", "-p", "password", "-o", secret),
        ("statements", "add", "-s", "the api key", "-p", "is", "-o", secret),
        ("habits", "set", "technical.db_password", secret),
        ("habits", "set", "technical.deploy", text),
        ("guidelines", "add", text),
        ("lessons", "add", text, "--trigger", f"mysql -p{secret}", "--fix", f"mongosh -p {secret}"),
        ("record", "habit:deploy", "false", text),
        ("adjust", "habit:deploy", "0.5", text),
    ]:
        cli(*arguments)
    cli.process("exec", "reflex:job", "--", "env", f"DB_PASSWORD=it's {secret}", "false", status=1)
    brain.loops.close(brain.loops.open(text).id, f"{'x' * 470} mysql -u a \\\n -p{secret}")
    brain.loops.close(brain.loops.open("Who runs the ferry?").id, text)
    cli("board", "done", brain.board.add(text).id, text)

    assert secret[:5] not in committed(brain)
    assert holding(brain, secret[:5].lower().encode()) == set()
