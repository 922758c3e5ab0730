"""A change of mind: a rule that is taken back reaches the inbox, and a changed preference ends the old."""

import pytest

from brain._features.guidelines.polarity import polarity_of
from brain._text.reversals import replaces


def say(brain, clock, text):
    clock.advance(days=1)
    brain.observe([{"kind": "message", "speaker": "user", "session": str(clock.now), "text": text}])
    brain.tick()


@pytest.mark.parametrize(
    ("earlier", "later", "opposed"),
    [
        (
            "Never book morning flights",
            "From now on do book morning flights after all, because they cost less",
            True,
        ),
        ("Never book morning flights", "From now on book morning flights, I am up early anyway", True),
        (
            "Don't reply to recruiters",
            "I changed my mind: always reply to recruiters with a polite note",
            True,
        ),
        ("Always copy Dana on invoices", "From now on don't copy Dana on invoices since she has left", True),
        ("Always water the ferns", "On second thought, never water the ferns in the hall yourself", True),
        ("Never archive newsletters", "Always archive newsletters because I don't read them", True),
        ("Never book morning flights", "From now on book a taxi after all, because the bus is slow", False),
        ("Never book morning flights", "Never book morning flights after all, because I am tired", False),
        ("Always push", "From now on never push on Fridays", False),
        ("Never commit secrets", "From now on scan every commit for secrets", False),
    ],
)
def test_a_reversal_is_seen_through_its_extra_words(earlier, later, opposed):
    assert polarity_of(later).opposes(polarity_of(earlier)) is opposed


@pytest.mark.parametrize(
    ("earlier", "later", "changed"),
    [
        ("I prefer aisle seats", "I prefer window seats", True),
        (
            "I prefer meetings in the morning",
            "I now prefer meetings in the afternoon, because of school",
            True,
        ),
        ("I prefer Italian food", "These days I prefer Thai food", True),
        ("My favourite restaurant is Nando's", "My favourite restaurant is the Blue Door", True),
        ("I prefer the train", "I prefer the bus instead of the train", True),
        ("I prefer short emails", "I now prefer short meetings", False),
        ("I prefer short emails", "I prefer polite emails", False),
        ("I prefer short emails", "I prefer brief emails", False),
        ("I like tea", "I like coffee", False),
        ("I prefer tea in the morning", "I prefer tea in the evening", False),
        ("I prefer tea in the morning", "I now prefer trains in the morning", False),
        ("I prefer coffee", "I prefer tea over coffee at night", False),
        ("My favourite colour is green", "My favourite tea is green", False),
    ],
)
def test_only_another_choice_in_the_same_matter_is_a_change(earlier, later, changed):
    assert replaces(earlier, later) is changed


def test_a_reversal_reaches_the_inbox_and_a_changed_preference_ends_the_old(brain, clock):
    say(brain, clock, "Never book morning flights.")
    say(brain, clock, "I prefer aisle seats.")
    say(brain, clock, "From now on do book morning flights after all, because they are cheaper.")
    say(brain, clock, "I prefer window seats now.")
    [entry] = brain.inbox.list()
    assert entry.kind == "contradiction"
    assert "Never book morning flights" in entry.title
    first = brain.memory.recall("aisle seats")[0]
    assert (first.text, first.before[0].text) == ("I prefer window seats now.", "I prefer aisle seats.")
    brain.statements.reject(first.id)
    assert brain.memory.recall("seats")[0].text == "I prefer aisle seats."


def test_a_changed_preference_proposes_to_amend_its_guideline(brain, clock):
    guideline = brain.guidelines.add("Always book aisle seats")
    say(brain, clock, "From now on book window seats.")
    assert [each.amends for each in brain.guidelines.list() if each.state == "proposed"] == [guideline.id]


def test_a_draft_is_worded_by_the_change_and_not_by_what_it_replaced(brain, clock):
    for text in ("I take my coffee black", "I take my coffee with milk now"):
        clock.advance(days=1)
        brain.statements.add(text, aspect="preference")
    brain.tick()
    assert [each.text for each in brain.guidelines.list()] == ["I take my coffee with milk now"]
