"""The terms by which clauses are compared, and how much each says about a way of working."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from brain._features.guidelines.polarity import HEDGED, polarity_of
from brain._features.guidelines.repeats import vocabulary as v
from brain._text.reversals import replaces
from brain._text.tokens import stems, tokens

SAME_RULE = 0.7  # The likeness at which two wordings are one rule.

_PARTICULAR = re.compile(r"https?://\S+|#\d+|(?<=\w)\.[a-z]{1,4}\b")  # Links, numbers and file extensions.
_PHRASES = [(re.compile(rf"\b(?:{phrase})\b"), word) for phrase, word in v.PHRASES.items()]
_MEANS = re.compile(rf"\b{v.MEANS}")
_ATTACHING = re.compile(rf" (?:{v.ATTACHING}|{v.CONDITION})")
_FILLER = v.FILLER | v.FILLER_ABROAD
_FORBIDDING = re.compile(rf"(?:^|, ){v.FORBIDDING}", re.IGNORECASE)
_RUNS = re.compile(rf"\brun(?:ning)? `?{v.TASK_RUNNER} (?:run |exec )?([a-z]\w*)")


@lru_cache(maxsize=20_000)
def terms(text: str) -> tuple[str, ...]:
    """The distinct stems of a text in order, without fillers and numbers."""
    plain = text.lower()
    for phrase, word in _PHRASES:
        plain = phrase.sub(word, plain)
    plain = _MEANS.sub("use", _PARTICULAR.sub("", plain))
    words = (v.TYPOS.get(word, word) for word in tokens(plain) if word not in _FILLER and not word.isdigit())
    found = (stem for word in words for stem in stems(v.SAME.get(word, word)))
    return tuple(dict.fromkeys(v.SAME.get(stem, stem) for stem in found))


def own_object(text: str) -> tuple[str, ...]:
    """The terms up to the end of what an order's verb acts on: "add a summary", less "for the PR"."""
    heads = (terms(text[: joint.start()]) for joint in _ATTACHING.finditer(text))
    return next((head for head in heads if set(head) - LIGHT), terms(text))


def task_run(text: str) -> str:
    """The term for what an order has a task runner do: "clippy", in "run cargo clippy". Else ""."""
    found = _RUNS.search(text.lower())
    return next(iter(terms(found[1])), "") if found and not forbids(text) else ""


def _terms_of(words: Iterable[str]) -> frozenset[str]:
    return frozenset(term for word in words for term in terms(word))


USE = "use"
PRACTICE = _terms_of(v.PRACTICE | v.DELIVERY)
LIGHT = _terms_of(v.LIGHT | v.STEERING | v.EDITING) - PRACTICE
GO_AHEAD = _terms_of(v.GO_AHEAD)
DELIVERY = _terms_of(v.DELIVERY)
_STEPS = _terms_of(("git", "commit", "push"))  # They say when, and not what.


def overlap(one: Iterable[str], other: Iterable[str]) -> float:
    """The share of the shorter text's terms that the other has too, from 0 to 1."""
    first, second = set(one), set(other)
    return mass(first & second) / (min(mass(first), mass(second)) or 1)


def mass(some: Collection[str]) -> float:
    """How much some distinct terms say. A verb such as "add" says half as much as its object."""
    return len(some) - len(LIGHT.intersection(some)) / 2


def likeness(one: Iterable[str], other: Iterable[str]) -> float:
    """The share of two texts' terms that both have, from 0 to 1."""
    first, second = set(one), set(other)
    return 2 * mass(first & second) / (mass(first) + mass(second) or 1)


def distinct(one: str, other: str) -> bool:
    """Whether two texts with much the same terms are two rules all the same.

    They take different sides, as "A, never B" and "B, never A" do, or each runs a command of its own.
    """
    return forbids(one) != forbids(other) or reverses(one, other) or run_different_tasks([one], [other])


def run_different_tasks(some: Iterable[str], others: Iterable[str]) -> bool:
    """Whether both sets of orders name commands to run, and none in common."""
    ours, theirs = ({*map(task_run, each)} - {""} for each in (some, others))
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def reverses(one: str, other: str) -> bool:
    """Whether one text asks for just what the other bans, or the other takes its place."""
    return polarity_of(one).opposes(polarity_of(other)) or replaces(one, other)


def agree(one: str, other: str) -> bool:
    """Whether the shorter of two texts says what the other does."""
    return overlap(terms(one), terms(other)) >= SAME_RULE and not distinct(one, other)


def same_rule(one: Collection[str], other: Collection[str]) -> bool:
    """Whether two sets of terms are alike, name one practice, or differ by one detail.

    "Lint" is "run the linter before a push", but "add tests" is not "run the tests".
    """
    if likeness(one, other) >= SAME_RULE:
        return True
    fewer, more = sorted((set(one) - LIGHT, set(other) - LIGHT), key=len)
    if (practice := fewer - _STEPS) and practice == more - _STEPS and practice <= PRACTICE:
        verbs = [LIGHT.intersection(each) - GO_AHEAD for each in (one, other)]
        return practice <= DELIVERY or not all(verbs) or not verbs[0].isdisjoint(verbs[1])
    return len(fewer) > 1 and fewer <= more and len(more - fewer) <= 1


def restates(saying: str, rule: str) -> bool:
    """Whether a saying is a rule in nearly the same words."""
    return likeness(terms(saying), terms(rule)) >= SAME_RULE and not distinct(saying, rule)


def forbids(text: str) -> bool:
    """Whether an order is against something. It then never counts with one that is for the same thing.

    "Never push without tests" is for tests.
    """
    return bool(_FORBIDDING.match(text)) and not HEDGED.search(text.lower())
