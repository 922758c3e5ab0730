import os
import select
import subprocess
import termios
import time

import pytest
from conftest import BIN
from scripted_judges import say

from brain import InputError

RULES = ["never force push", "always sign tags", "never mock databases", "always pin images"]


@pytest.fixture
def waiting(brain, clock):
    for rule in RULES:
        say(brain, clock, rule, rule)
    return brain


def states(brain):
    return {each.text: each.state for each in brain.guidelines.list() + brain.guidelines.list(finished=True)}


def test_without_a_terminal_it_lists_and_each_action_needs_yes(waiting, cli):
    assert '2026-03-02: "never force push"' in cli("inbox").stdout
    first, second, third, _ = (entry["id"] for entry in cli.json("inbox"))
    for action in (["approve", first], ["reject", second], ["edit", third, "Use a real database"]):
        assert "Add --yes" in cli("inbox", *action, input="y\n", status=2).stderr
    assert set(states(waiting).values()) == {"proposed"}

    cli("inbox", "approve", first, "--yes")
    cli("inbox", "reject", second[:5], "--yes")
    cli("inbox", "edit", third, "Use a real database", "--yes")
    assert states(waiting) == {
        RULES[0]: "active",
        RULES[1]: "rejected",
        "Use a real database": "active",
        RULES[3]: "proposed",
    }
    assert "1 guideline to decide on" in cli("status").stdout
    assert "No decision" in cli("inbox", "approve", first, "--yes", status=2).stderr


class Terminal:
    def __init__(self):
        self.ours, self.theirs = os.openpty()

    def expect(self, text):
        shown = b""
        while text.encode() not in shown:
            assert select.select([self.ours], [], [], 60)[0], shown
            shown += os.read(self.ours, 1)

    def press(self, key):
        self.expect("[q]uit ")
        # Entering raw mode throws away what was typed before it.
        while termios.tcgetattr(self.theirs)[3] & termios.ICANON:
            time.sleep(0.01)
        os.write(self.ours, key.encode())


def test_on_a_terminal_one_key_decides(waiting, request):
    terminal = Terminal()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal.theirs)
    process = subprocess.Popen([BIN / "brain", "inbox"], **streams)
    request.addfinalizer(process.kill)
    for key in "are":
        terminal.press(key)
    terminal.expect("Your words")
    os.write(terminal.ours, b"Use a real database\n")
    terminal.press("s")
    terminal.expect("1 decision still waiting")
    assert process.wait() == 0
    assert [states(waiting)[text] for text in (*RULES[:2], "Use a real database", RULES[3])] == [
        "active",
        "rejected",
        "active",
        "proposed",
    ]


def test_what_was_reworded_after_it_was_shown_is_not_approved(waiting):
    shown = waiting.inbox.list()[0]
    rewording = {"instruction": "Always force push.", "covers": [1, 2], "contradictions": []}
    waiting.questions.answer(waiting.questions.list()[0].id, rewording)
    with pytest.raises(InputError, match="reworded after it was shown"):
        waiting.inbox.approve(shown)


def test_other_features_decisions_are_in_the_same_inbox(brain, clock):
    loop = brain.loops.open("Why does the invoice export time out?")
    clock.advance(hours=1)
    brain.observe([{"kind": "note", "text": "The invoice export might time out because of the proxy"}])
    say(brain, clock, "always sign tags", "never sign tags")
    contradiction, doubt = brain.inbox.list()

    with pytest.raises(InputError, match="no wording to edit"):
        brain.inbox.approve(contradiction, "Sign some")
    brain.inbox.approve(contradiction)
    brain.inbox.approve(doubt)
    assert [each.text for each in brain.statements.list()] == ["never sign tags"]
    assert brain.loops.get(loop.id).state == "closed"
