import shutil
from datetime import UTC, datetime

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from brain import Brain


def day(month, number):
    return datetime(2026, month, number, tzinfo=UTC)


def texts(brain, query, **options):
    return [hit.text for hit in brain.memory.recall(query, **options)]


def keep(brain, *episodes):
    brain.memory.ingest({"text": each} if isinstance(each, str) else each for each in episodes)


def converse(brain, session, when, *lines):
    turns = (dict(zip(("speaker", "text"), line.split(": ", 1), strict=True)) for line in lines)
    keep(brain, *(turn | {"session": session, "ts": when} for turn in turns))


def fact(brain, subject, predicate, object, **fields):
    return brain.statements.add(subject=subject, predicate=predicate, object=object, **fields)


@pytest.fixture
def billing(brain, clock):
    """The switch happened on 10 February, and the brain heard of it on 3 March."""
    fact(brain, "billing", "api style", "REST", valid_at=day(1, 5))
    clock.advance(days=1)
    fact(brain, "Billing Service", "api style", "GraphQL", valid_at=day(2, 10))


def test_the_answer_is_what_is_current_and_what_came_before(brain, billing, cli):
    for query in ("which API does billing use?", "billing_service", "REST"):
        story, citation = cli("recall", query).stdout.splitlines()
        assert story.endswith("GraphQL (since 10 Feb 2026), before that REST (from 5 Jan 2026)")
        assert "user, confirmed · episode" in citation


def test_what_was_true_then_differs_from_what_was_believed_then(brain, billing, cli):
    def answer(*flags):
        return [hit["text"].split()[-1] for hit in cli.json("recall", "billing", *flags)]

    assert answer("--as-of", "2026-01-20") == ["REST"]
    assert answer("--as-of", "2026-03-02") == ["GraphQL"]
    assert answer("--known-at", "2026-03-02") == ["REST"]
    assert answer("--known-at", "2026-02-20") == answer("--as-of", "2025-12-31") == []
    assert texts(brain, "billing in January") == ["billing api style REST"]


def test_a_question_about_an_aspect_lists_it(brain):
    brain.statements.add("Tabs, never spaces", aspect="preference")
    brain.statements.add("We chose Postgres on 12 January", aspect="decision")
    brain.statements.add("We chose Fly on 25 February", aspect="decision")

    assert texts(brain, "what are my preferences?") == ["Tabs, never spaces"]
    assert len(texts(brain, "decisions")) == 2
    assert texts(brain, "what did we decide last week?") == ["We chose Fly on 25 February"]


def test_two_entities_are_related_directly_or_through_a_third(brain):
    owns = fact(brain, "Billing Service", "owned by", "Inês Duarte")
    reports = fact(brain, "Inês", "reports to", "Omar Haddad")
    fact(brain, "billing", "uses", "Postgres")
    fact(brain, "Omar", "lives in", "Porto")

    assert texts(brain, "How are Ines and Omar related?") == [reports.text]
    assert set(texts(brain, "what connects billing and Omar?")) == {owns.text, reports.text}


def test_an_alias_finds_episodes_that_use_the_other_name(brain):
    keep(brain, "The Kubernetes upgrade is done.")
    brain.statements.alias("k8s", "Kubernetes")

    assert texts(brain, "k8s") == ["The Kubernetes upgrade is done."]


def test_a_period_takes_in_what_was_told_of_it_later(brain):
    keep(
        brain,
        {"text": "The kiln cracked.", "ts": "2026-01-12"},
        {"text": "The kiln was moved last month.", "ts": "2026-02-20"},
        {"text": "The kiln is fine.", "ts": "2026-02-02"},
    )

    assert texts(brain, "kiln in January") == ["The kiln cracked.", "The kiln was moved last month."]
    assert texts(brain, "kiln between 1 Feb and 5 Feb") == ["The kiln is fine."]
    assert texts(brain, "kiln", as_of=day(1, 31)) == ["The kiln cracked."]


def test_a_period_is_summed_up_by_what_sets_it_apart(brain):
    keep(brain, *({"text": f"Meeting {n} on hiring", "ts": day(1, n)} for n in range(1, 9)))
    keep(brain, *({"text": f"Meeting {n} on the migration", "ts": day(2, n)} for n in range(23, 26)))

    summary, *rest = brain.memory.recall("what was last week about?")

    assert summary.text.startswith("3 episodes, about: migration")
    assert [hit.ts.month for hit in rest] == [2, 2, 2]


def test_a_reply_is_found_by_the_question_before_it(brain):
    converse(
        brain, "a", "2026-02-01", "Ines: Where did you buy that lamp?", "Omar: At the flea market in Ghent."
    )
    converse(brain, "b", "2026-02-02", "Ines: Lunch at noon?", "Omar: Noon suits me.")

    assert texts(brain, "Where did Omar buy his lamp?")[0] == "At the flea market in Ghent."
    assert texts(brain, "lamp")[0] == "Where did you buy that lamp?"


@pytest.mark.parametrize(
    "code", ["ERR_CONN_RESET", "CVE-2024-10", "0x80070005", "useLayoutEffect", "&&", "AND", "数据库"]
)
def test_codes_and_identifiers_are_findable(brain, code):
    keep(
        brain,
        "Reset the conn, err on the safe side",
        "CVE 10 of 2024, use the layout effect",
        f"We hit {code} again",
    )

    assert texts(brain, code)[0] == f"We hit {code} again"


def test_any_text_is_a_query(brain, billing, cli):
    keep(brain, 'She said "cats AND dogs"', "Only dogs", "Use rm -rf with care")

    @given(st.text())
    @example('"unbalanced NEAR( text: ^* {a b}')
    @example("\0 \ud800 999 years ago, on 0 May")
    @example("a " * 100_000)
    def check(query):
        assert len(brain.memory.recall(query, limit=2)) <= 2

    check()
    assert len(texts(brain, "cats AND dogs")) == len(texts(brain, "dogs -cats")) == 2
    assert texts(brain, "do*") == []
    assert "with care" in cli("recall", "-rf").stdout


def test_the_answer_fits_its_limit_and_budget(brain, cli):
    keep(brain, *(f"Harbour note {n}. " + "More words follow. " * 10 for n in range(20)))

    assert len(cli.json("recall", "harbour", "--limit", 3)) == 3
    for budget in (20, 200):
        assert 2 * budget < len(cli("recall", "harbour", "--budget", budget).stdout) <= 4 * budget


def test_a_long_text_is_quoted_where_it_matches_and_given_whole_by_its_id(brain):
    text = "Nothing of note. " * 200 + "The spare key is in the boathouse. " + "Nothing else. " * 200
    keep(brain, text)

    [hit] = brain.memory.recall("spare key")

    assert "boathouse" in hit.text
    assert len(hit.text) < 700
    assert texts(brain, hit.id) == [text.strip()]


def test_what_the_briefing_leaves_out_is_found(brain):
    lesson = brain.lessons.add("Use pnpm for installs", triggers=["npm install"])
    loop = brain.loops.open("Why do installs hang?")
    guideline = brain.guidelines.add("Pin versions in installs")
    brain.record("habit:check-lock", ok=True, note="before installs")

    hits = {hit.id for hit in brain.memory.recall("installs")}

    assert hits >= {lesson.id, loop.id, guideline.id, "habit:check-lock"}
    assert [hit.id for hit in brain.memory.recall("lessons")] == [lesson.id]


def test_an_answered_loop_is_found_long_after_the_briefing_dropped_it(brain, clock):
    loop = brain.loops.close(brain.loops.open("Why is checkout slow?").id, "A missing index")
    clock.advance(days=60)

    assert texts(brain, "checkout") == [f'Answered: "{loop.question}" by "A missing index"']


def test_an_episode_that_is_only_a_statement_is_not_shown_twice(brain):
    keep(brain, {"id": "prompt", "text": "never mock the database."})
    rule = brain.statements.add("Never mock the database", aspect="directive", episode="prompt")

    assert [hit.id for hit in brain.memory.recall("database")] == [rule.id]


def test_nothing_rejected_forgotten_superseded_or_foreign_comes_back(brain, tmp_path, clock):
    sources = [
        {"id": "wrong", "text": "The harbour closes in winter"},
        {"id": "private", "text": "The harbour master's PIN is on the door"},
        {"id": "old", "text": "The harbour is owned by Faria"},
        {"id": "new", "text": "Haddad has bought the harbour"},
    ]

    def take_in(brain):
        keep(brain, *sources)
        fact(brain, "harbour", "owned by", "Faria", episode="old", valid_at=day(1, 1))
        current = fact(brain, "harbour", "owned by", "Haddad", episode="new", valid_at=day(2, 1))
        return current, brain.statements.add(sources[0]["text"], episode="wrong")

    keep(Brain.init(tmp_path / "elsewhere"), "The harbour of another project")
    current, wrong = take_in(brain)
    brain.statements.reject(wrong.id)
    brain.memory.forget("private")

    for _ in range(2):
        assert [hit.id for hit in brain.memory.recall("harbour")] == [current.id, "new"]
        clock.advance(days=1)
        shutil.rmtree(brain.path / "local")
        take_in(brain := Brain.open())


def test_an_episode_that_is_partly_out_of_date_says_so(brain):
    keep(
        brain,
        {"id": "minutes", "text": "Minutes: the budget passed, lunch was late, and the fair is in Ghent."},
    )
    brain.statements.reject(brain.statements.add("The fair is in Ghent", episode="minutes").id)

    [hit] = brain.memory.recall("fair")

    assert "was rejected" in hit.caveat


def test_a_damaged_index_is_rebuilt(brain):
    keep(brain, "The ferry leaves at seven.")
    (brain.path / "local/episodes.sqlite").write_bytes(b"not a database" * 100)

    assert texts(brain, "ferry") == ["The ferry leaves at seven."]


@pytest.mark.live
def test_embeddings_find_what_shares_no_word(brain):
    (brain.path / "config.yaml").write_text("semantic:\n  enabled: true\n")
    keep(brain, "My puppy chewed the sofa.", "Invoices go out weekly.")
    brain.statements.add("Omar is a physician")

    assert texts(brain, "dog") == ["My puppy chewed the sofa."]
    assert texts(brain, "who is the doctor?")[0] == "Omar is a physician"


@pytest.mark.parametrize("query", ["what did Ana say?", "mail from Ana Lopez", "What has Ana written"])
def test_asking_what_somebody_said_finds_their_words(brain, query):
    keep(brain, {"speaker": "Ana Lopez", "text": "The boiler service is on Tuesday"}, "The tap drips")
    assert texts(brain, query) == ["The boiler service is on Tuesday"]
    assert texts(brain, "what did Ana say about passports?") == []
