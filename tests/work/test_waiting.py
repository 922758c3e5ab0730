"""Tasks that wait for a person or a date, and tasks that keep failing."""

import pytest

from brain import InputError


def test_a_task_that_waits_for_a_person_wakes_nobody_until_it_is_answered(brain, cli, clock):
    id = brain.board.add("Book the boiler service").id
    brain.board.next()
    brain.board.fail(id, "No slot was free")
    assert brain.pulse.peek().wake
    cli("board", "wait", id, "Is Tuesday all right?", "--for", "Dana")
    assert (brain.pulse.peek().wake, brain.pulse.peek().pressure) == (False, 0)
    clock.advance(days=3)
    cli("pulse", status=1)
    assert "1 task waiting" in brain.board.next().stop.reason
    assert "for Dana: Is Tuesday all right?" in brain.context().text
    assert "Book the boiler service (waits for Dana): Is Tuesday all right?" in cli("inbox").stdout
    cli("inbox", "edit", id, "Only after ten", "--yes")
    assert not brain.inbox.list()
    assert 'The answer: "Only after ten"' in brain.board.next().prompt


def test_a_task_that_waits_for_a_date_goes_on_by_itself(brain, cli, clock):
    id = brain.board.add("Renew the passport").id
    assert "still to come" in cli("board", "wait", id, "--until", "yesterday", status=2).stderr
    assert "Say what it waits for" in cli("board", "wait", id, status=2).stderr
    assert "waits until 5 Mar" in cli("board", "wait", id, "--until", "3d").stdout
    clock.advance(days=2)
    assert (brain.inbox.list(), brain.pulse.peek().wake, brain.board.next().task) == ([], False, None)
    clock.advance(days=1)
    assert brain.pulse.peek().wake
    assert brain.board.next().task.id == id


def test_a_task_that_keeps_failing_is_handed_over_with_what_was_tried(brain, clock, monkeypatch):
    (brain.path / "config.yaml").write_text("run: {batch: 1}")
    stuck, other = brain.board.add("Pay the gas bill", priority=9), brain.board.add("Order stamps")
    order = []
    for number in range(12):
        if task := brain.board.next().task:
            order.append(task.id)
            if task.id == stuck.id:
                brain.board.fail(task.id, f"refusal {number}")
                assert brain.board.next().stop.breaker == "batch"
            else:
                brain.board.done(task.id)
        clock.advance(hours=5)
    assert order == [stuck.id, other.id, *[stuck.id] * 4]
    [entry] = brain.inbox.list()
    assert "keeps failing" in entry.title
    assert sum("refusal" in line for line in entry.evidence) == 5
    with monkeypatch.context() as inside_a_run:
        inside_a_run.setenv("BRAIN_RUN", "1")
        for way_out in (brain.inbox.approve, brain.board.start, lambda id: brain.board.wait(id, "Why?")):
            with pytest.raises(InputError, match="nly the user"):
                way_out(stuck.id)
    brain.inbox.approve(entry)
    brain.board.fail(brain.board.next().task.id, "once more")
    assert not brain.inbox.list()


def test_a_run_goes_on_when_its_agent_makes_a_task_wait(brain):
    id = brain.board.add("Book the vet").id
    run = brain.run(["brain", "board", "wait", id, "Which cat?"])
    assert [(each.outcome, each.detail) for each in run.attempts] == [
        ("waiting", "It waits for the user. Which cat?")
    ]
    assert brain.board.get(id).failures == 0
