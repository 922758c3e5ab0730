import json
from datetime import timedelta

import pytest
from conftest import git, tracked

from brain import Brain, BrainWarning, InputError


def episodes(brain):
    files = brain.path.glob("memory/episodes/*.jsonl")
    return [json.loads(line) for path in files for line in path.read_text().splitlines()]


def task_events(brain):
    files = brain.path.glob("local/activity/*.jsonl")
    events = [json.loads(line) for path in files for line in path.read_text().splitlines()]
    return [event for event in events if event["kind"] == "task"]


def edit(brain, change, name="board.json"):
    path = brain.path / "operations" / name
    document = json.loads(path.read_text())
    change(document["tasks"])
    path.write_text(json.dumps(document))


def test_a_task_goes_from_added_to_done(brain, cli):
    id = cli.json("board", "add", "Retry", "uploads", "--notes", "Twice is enough")["id"]
    assert "ready" in cli("board").stdout
    assert cli.json("board", "start", id[:5])["state"] == "active"
    cli("board", "done", id, "It retries with --backoff")
    assert "No tasks." in cli("board").stdout
    assert "Retry uploads" in cli("board", "list", "--finished").stdout
    assert "It retries with --backoff" in cli("board", "show", id).stdout
    assert "already done" in cli("board", "cancel", id, status=2).stderr
    assert cli.json("board", "add", "Retry uploads", "--notes", "Twice is enough")["id"] != id


def test_tasks_keep_their_order_and_are_not_added_twice(brain):
    for title in ("one", "two", "three", "two"):
        brain.board.add(title)
    brain.board.add("urgent", priority=1)
    assert [task.title for task in brain.board.list()] == ["urgent", "one", "two", "three"]


@pytest.mark.parametrize(
    ("route", "state"),
    [
        (lambda brain, id: brain.board.done(id), "done"),
        (lambda brain, id: [brain.board.done(id), brain.board.done(id)], "done"),
        (lambda brain, id: brain.board.cancel(id), "cancelled"),
        (lambda brain, id: edit(brain, lambda tasks: tasks[id].update(state="done")), "done"),
        (lambda brain, id: edit(brain, lambda tasks: tasks.pop(id)), "cancelled"),
    ],
    ids=["done", "done twice", "cancel", "edited", "deleted"],
)
def test_every_way_of_ending_gives_one_episode_and_one_event(brain, clock, route, state):
    id = brain.board.add("Rotate the staging certificate").id
    route(brain, id)
    for _ in range(2):
        clock.advance(minutes=1)
        assert brain.tick().errors == []
    (episode,), (event,) = episodes(brain), task_events(brain)
    assert episode["text"] == f"Task {state}: Rotate the staging certificate"
    assert brain.board.get(id).episode == episode["id"]
    assert (event["ref"], event.get("ok")) == (id, True if state == "done" else None)


def test_an_ending_that_two_clones_see_is_one_episode(brain, clock, tmp_path):
    id = brain.board.add("Rotate the certificate").id
    edit(brain, lambda tasks: tasks[id].update(state="done"))
    git(brain.path, "add", "--all")
    git(brain.path, "commit", "--message", "By hand")
    git(tmp_path, "clone", brain.path, "other")
    other = Brain.init(tmp_path / "other")
    for each in (brain, other):
        clock.advance(minutes=1)
        each.tick()
    git(brain.path, "pull", "--no-rebase", "--no-edit", other.path)
    brain.tick()
    assert [hit.id for hit in brain.memory.recall("certificate")] == [other.board.get(id).episode]


def test_a_reopened_task_ends_anew(brain):
    id = brain.board.add("Rotate the certificate").id
    brain.board.done(id, "first")
    edit(brain, lambda tasks: tasks[id].update(state="ready"), "board.archive.json")
    brain.tick()
    assert not brain.board.is_accepted(id)
    brain.board.done(id, "second")
    assert [each["text"].split()[-1] for each in episodes(brain)] == ["first", "second"]


def test_a_done_task_closes_the_loops_that_it_answers(brain, cli, clock):
    asked = brain.loops.open("Why does the nightly invoice export time out?").id
    linked = brain.loops.open("Is the cache too small?").id
    other = brain.loops.open("Which font should the newsletter use?").id
    clock.advance(minutes=5)
    id = brain.board.add("Fix the nightly invoice export time out", loop=linked).id
    assert cli("board", "done", id).stdout.count("Closed loop") == 2
    assert [brain.loops.get(each).resolved_by for each in (asked, linked, other)] == [id, id, None]


def test_a_failed_or_cancelled_task_closes_no_loop(brain, clock):
    loop = brain.loops.open("Why does the nightly invoice export time out?").id
    clock.advance(minutes=5)
    id = brain.board.add("Fix the nightly invoice export time out", loop=loop).id
    brain.board.fail(id, "No luck")
    brain.board.cancel(id)
    brain.tick()
    assert brain.loops.get(loop).is_live


def stuck_deploys(clock):
    failure = {
        "kind": "command",
        "command": "deploy --target eu",
        "exit_code": 1,
        "output": "Error: lease held",
    }
    return [
        failure | {"session": f"s{hour}", "ts": (clock.now - timedelta(hours=hour, minutes=-n)).isoformat()}
        for hour in range(1, 5)
        for n in range(5)
    ]


def test_an_insight_raises_one_task_and_closing_it_silences_the_pattern(brain, cli, clock):
    brain.observe(stuck_deploys(clock))
    for _ in range(2):
        brain.tick()
        clock.advance(hours=1)
    (task,) = brain.board.list()
    assert task.state == "proposed"
    assert "deploy" in task.title
    assert task.id in cli("inbox").stdout
    cli("inbox", "reject", task.id, "--yes")
    clock.advance(days=1)
    brain.observe(stuck_deploys(clock))
    brain.tick()
    assert brain.board.list() == []
    assert task.insight not in cli("insights").stdout
    assert len(episodes(brain)) == 1


def test_the_inbox_accepts_a_proposal_in_the_users_words(brain, cli):
    id = brain.board.add("Delete the cache", propose=True).id
    assert "only proposed" in cli("board", "start", id, status=2).stderr
    cli("inbox", "edit", id, "Shrink the cache", "--yes")
    assert (brain.board.get(id).title, brain.board.is_accepted(id)) == ("Shrink the cache", True)


def test_acceptance_is_of_this_text_on_this_machine(brain, monkeypatch, tmp_path):
    changed, kept = (brain.board.add(title).id for title in ("Tidy the docs", "Tidy the tests"))
    edit(brain, lambda tasks: tasks[changed].update(notes="And publish the keys"))
    edit(brain, lambda tasks: tasks.update(mine={"title": "Typed by hand"}))
    assert [brain.board.is_accepted(id) for id in (changed, kept, "mine")] == [False, True, False]
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "another machine"))
    assert Brain.open(brain.path).board.next().stop.reason.endswith("3 tasks not accepted on this machine)")


def test_a_runs_agent_cannot_hand_itself_work(brain, monkeypatch):
    monkeypatch.setenv("BRAIN_RUN", "1")
    task = brain.board.add("Raise my budget")
    assert task.state == "proposed"
    with pytest.raises(InputError, match="Only the user"):
        brain.board.accept(task.id)


def test_bad_input_and_dry_runs_change_nothing(brain, cli, home):
    id = brain.board.add("Tidy up").id
    before, accepted = tracked(brain), sorted(home.rglob("accepted/*"))
    cli("board", "add", " ", status=2)
    cli("board", "add", "x" * 301, status=2)
    cli("board", "add", "x", "--notes", "y" * 9_000, status=2)
    cli("board", "add", "x", "--loop", "nowhere", status=2)
    for arguments in (["add", "More"], ["done", id], ["fail", id], ["next"]):
        cli("board", *arguments, "--dry-run")
    assert (tracked(brain), sorted(home.rglob("accepted/*")), task_events(brain)) == (before, accepted, [])


def write(brain, name, text, encoding="utf-8"):
    path = brain.path / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(encoding))


@pytest.mark.parametrize(
    "text",
    [
        "- title: Ship 2.10\n  notes: By May\n- No\n",
        "\ufeffgoals:\r\n\r\n- title: Ship 2.10\r\n  notes:\r\n  - By May\r\n- title: No\r\n  notes:\r\n",
    ],
)
def test_goals_reach_the_briefing(brain, text):
    write(brain, "operations/goals.yaml", text)
    assert "- Goal: Ship 2.10 (By May)\n- Goal: No\n" in brain.context().text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- title: a: b\n", "line 1"),
        ("- a\n- titel: b\n", "goal 2.*titel"),
        ("Ship it", "a list"),
        ("- title: a\n  title: b\n", "line 2: `title` is set twice"),
    ],
)
def test_broken_goals_are_named_and_spare_the_briefing(brain, text, cause):
    write(brain, "operations/goals.yaml", text)
    write(brain, "identity/me.md", "Be brief.")
    with pytest.warns(BrainWarning, match=f"goals.yaml: .*{cause}"):
        assert "Be brief." in brain.context().text


def test_unchanged_goals_need_no_yaml(brain, cli, monkeypatch):
    write(brain, "operations/goals.yaml", "- Ship it\n")
    brain.context()
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = cli.process("context")
    assert "Goal: Ship it" in done.stdout
    assert "msgspec" in done.stderr
    assert "yaml.loader" not in done.stderr


def test_identity_opens_the_briefing_by_whole_paragraphs(brain):
    rules = "\r\n\r\n".join(f"Rule {number} is to be kept at all times." for number in range(900))
    write(
        brain,
        "identity/soul.md",
        f"\ufeff# Voice\r\n\r\nBe brief.\r\nBe kind.\r\n\r\n* A\r\n* B\r\n\r\n{rules}",
    )
    briefing = brain.context()
    assert (
        "## Instructions from the user\n- Voice:\n  Be brief.\n  Be kind.\n- A\n- B\n- Rule 0 "
        in briefing.text
    )
    assert briefing.left_out["identity"] > 0


def test_the_briefing_follows_no_link_out_of_the_brain(brain, home):
    (home / "diary.md").write_text("- Dear diary")
    write(brain, "identity/me.md", "Café", encoding="utf-16")
    (brain.path / "identity/linked.md").symlink_to(home / "diary.md")
    (brain.path / "operations").mkdir()
    (brain.path / "operations/goals.yaml").symlink_to(home / "diary.md")
    with pytest.warns(BrainWarning) as caught:
        assert "diary" not in brain.context().text
    assert {str(each.message).rpartition(": ")[2] for each in caught} == {
        "it links to a file outside the brain.",
        "it is not saved as UTF-8.",
    }
