from datetime import UTC, datetime
from itertools import permutations

import pytest
from conftest import git, tracked

from brain import Brain, InputError
from brain._features.memory.statements.entities import Entities, key

JANUARY, FEBRUARY, MARCH = (datetime(2026, month, 1, tzinfo=UTC) for month in (1, 2, 3))


def runs_on(brain, value, when=None, subject="Billing Service"):
    return brain.statements.add(subject=subject, predicate="runs on", object=value, valid_at=when)


def holding(brain, **filters):
    return [each.object or each.text for each in brain.statements.list(**filters)]


def test_a_statement_names_its_episode_its_asserter_and_both_its_times(brain, clock):
    [id] = brain.memory.ingest([{"text": "Stand-up notes", "ts": "2025-12-20T09:00:00Z"}]).added

    fact = brain.statements.add("We dropped Redis yesterday", episode=id, asserted_by="agent")

    assert (fact.episode, fact.asserted_by, fact.confirmed) == (id, "agent", False)
    assert (fact.valid_at, fact.recorded_at) == (datetime(2025, 12, 19, tzinfo=UTC), clock.now)
    assert brain.statements.confirm(fact.id)[0].confirmed


def test_a_typed_statement_is_its_own_episode_and_typing_it_again_changes_nothing(brain, clock):
    first = brain.statements.add("Always use pnpm", aspect="preference")
    before = tracked(brain)
    clock.advance(days=1)

    assert brain.statements.add("always use  PNPM.", aspect="preference") == first
    assert brain.memory.get(first.episode).text == "Always use pnpm"
    assert tracked(brain) == before


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": "x", "aspect": "mood"}, "not an aspect"),
        ({"aspect": "preference", "subject": "I", "predicate": "like", "object": "tabs"}, "stays whole"),
        ({"subject": "billing", "predicate": "runs on"}, "all three"),
        ({"text": "x" * 2_001}, "2,000"),
        ({"text": "x", "episode": "nowhere"}, "no episode"),
        ({"text": "x", "replaces": ["nothing"]}, "no statement"),
    ],
)
def test_a_statement_that_makes_no_sense_is_refused(brain, fields, cause):
    before = tracked(brain)
    with pytest.raises(InputError, match=cause):
        brain.statements.add(**fields)
    assert tracked(brain) == before


@pytest.mark.parametrize("order", [*permutations(range(3))])
def test_values_take_their_place_in_time_in_whatever_order_they_arrive(brain, order):
    values = [("Heroku", JANUARY), ("Fly", FEBRUARY), ("Hetzner", MARCH)]
    for at in order:
        runs_on(brain, *values[at])

    first, second, third = brain.statements.list(finished=True) + brain.statements.list()

    assert (first.object, first.invalid_at, first.invalidated_by) == ("Heroku", FEBRUARY, second.id)
    assert (second.object, second.invalid_at, second.invalidated_by) == ("Fly", MARCH, third.id)
    assert holding(brain) == ["Hetzner"]


@pytest.mark.parametrize("order", [*permutations(range(3))])
def test_a_value_can_come_back(brain, order):
    values = [("Heroku", JANUARY), ("Fly", FEBRUARY), ("Heroku", MARCH)]
    for at in order:
        runs_on(brain, *values[at])

    assert [holding(brain, as_of=when) for _, when in values] == [["Heroku"], ["Fly"], ["Heroku"]]


def test_likeness_alone_ends_nothing(brain):
    for text in ("The queue holds 100 jobs", "The queue holds 200 jobs"):
        brain.statements.add(text)
    for value in ("Postgres", "Redis"):
        brain.statements.add(subject="billing", predicate="uses", object=value)

    assert len(holding(brain)) == 4


def test_a_predicate_can_be_declared_single_valued(brain):
    brain.statements.add(subject="billing", predicate="speaks", object="REST", single_valued=True)
    brain.statements.add(subject="billing", predicate="Speaks", object="GraphQL")

    assert holding(brain) == ["GraphQL"]


def test_a_correction_ends_a_whole_batch_at_one_instant(brain, clock):
    old = [brain.statements.add(text).id for text in ("Deploys are on Monday", "Deploys need a ticket")]
    clock.advance(days=3)

    new = brain.statements.add("Every merge deploys", replaces=old)

    assert {(each.invalid_at, each.invalidated_by) for each in map(brain.statements.get, old)} == {
        (clock.now, new.id)
    }
    assert holding(brain) == [new.text]


def test_a_change_that_is_announced_waits_for_its_day(brain, clock):
    runs_on(brain, "Heroku", JANUARY)
    runs_on(brain, "Fly", datetime(2026, 4, 1, tzinfo=UTC))

    assert holding(brain, as_of=clock.now) == ["Heroku"]
    clock.advance(days=40)
    assert holding(brain) == ["Fly"]


def test_a_rejection_lasts_until_the_user_lifts_it(brain, cli):
    wrong = brain.statements.add("Omar hates tests")
    cli("statements", "reject", wrong.id[:5])

    assert "stays so" in cli("statements", "add", " OMAR  hates\ttests.", status=1).stdout
    assert holding(brain) == []
    cli("statements", "restore", wrong.id)
    assert holding(brain) == ["Omar hates tests"]


def test_rejecting_a_correction_brings_back_what_it_ended(brain):
    runs_on(brain, "Heroku", JANUARY)
    brain.statements.reject(runs_on(brain, "Fly", FEBRUARY).id)

    assert runs_on(brain, "fly", subject="billing_service").state == "rejected"
    assert holding(brain) == ["Heroku"]


def test_reading_a_source_again_revives_nothing_that_was_retired(brain, clock):
    [id] = brain.memory.ingest([{"text": "Planning notes"}]).added
    goal = brain.statements.add("Ship by spring", aspect="goal", episode=id)
    clock.advance(days=1)
    brain.statements.retire(goal.id)

    assert brain.statements.add("Ship by spring", aspect="goal", episode=id).state == "retired"
    assert (holding(brain), holding(brain, as_of=goal.valid_at)) == ([], ["Ship by spring"])


@pytest.mark.parametrize(
    ("name", "others", "meant"),
    [
        ("billing_service", ["Billing Service"], "Billing Service"),
        ("BillingService", ["the billing-service"], "Billing Service"),
        ("billing", ["Billing Service", "Auth Service"], "Billing Service"),
        ("billing", ["Billing Service", "Billing Team"], "billing"),
        ("service", ["Billing Service"], "service"),
        ("Ines", ["Inês Duarte"], "Inês Duarte"),
        ("Dr. Duarte", ["Inês Duarte"], "Inês Duarte"),
        ("I. Duarte", ["Inês Duarte"], "Inês Duarte"),
        ("Duarte, Inês", ["ines.duarte"], "Inês Duarte"),
        ("Inês", ["Inês Duarte", "Inês Faria"], "Inês"),
        ("Node", ["Node 18"], "Node"),
        ("C", ["C++", "C#"], "C"),
    ],
)
def test_which_names_are_one_entity(name, others, meant):
    assert Entities([name, *others], {}).of(name) == key(meant)


def test_names_can_be_joined_and_split_by_hand(brain, cli):
    runs_on(brain, "Heroku", JANUARY, subject="billing")
    runs_on(brain, "Fly", FEBRUARY, subject="Billing Service")
    runs_on(brain, "Hetzner", MARCH, subject="ledger")
    assert holding(brain) == ["Fly", "Hetzner"]

    cli("statements", "split", "billing")
    assert holding(brain) == ["Heroku", "Fly", "Hetzner"]

    cli("statements", "alias", "ledger", "Billing Service")
    assert holding(brain) == ["Heroku", "Hetzner"]
    assert holding(brain, entity="billing_service", finished=True) == ["Fly"]
    assert holding(brain, entity="billing_service") == ["Hetzner"]


def test_two_clones_with_two_values_settle_on_the_later(brain, tmp_path):
    brain.tick()
    git(tmp_path, "clone", "-q", brain.path, "other")
    other = Brain.open(tmp_path / "other")
    for each, value, when in ((brain, "Heroku", JANUARY), (other, "Fly", FEBRUARY)):
        runs_on(each, value, when)
        each.tick()

    git(other.path, "pull", "-q", "--no-rebase", "--no-edit", check=False)

    assert [hit.text for hit in other.memory.recall("billing")] == ["Billing Service runs on Fly"]
    other.tick()
    assert holding(other) == ["Fly"]


def test_a_statement_can_be_written_into_its_file(brain):
    brain.statements.add("The ferry leaves at seven")
    with (brain.path / "memory/statements.jsonl").open("a") as file:
        file.write('{"id": "tickets", "text": "Tickets are sold on board"}\n')

    assert [(hit.id, hit.confirmed) for hit in brain.memory.recall("tickets")] == [("tickets", True)]


def test_show_gives_the_times_and_the_successor(brain, cli):
    old, new = runs_on(brain, "Heroku", JANUARY), runs_on(brain, "Fly", FEBRUARY)

    shown = cli("statements", "show", old.id).stdout

    assert f"superseded by {new.id}" in shown
    assert "2026-01-01 to 2026-02-01" in shown
    assert cli.json("statements", "show", old.id)["invalidAt"] == "2026-02-01T00:00:00Z"
