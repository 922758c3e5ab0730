"""Words a group as one instruction: the user's most typical saying, without the task around it."""

import re
from collections import Counter
from collections.abc import Sequence

from brain._features.guidelines.repeats import vocabulary as v
from brain._features.guidelines.repeats.grouping import Group
from brain._features.guidelines.repeats.model import LONGEST_TEXT, Saying
from brain._features.guidelines.repeats.sayings import FINISHING
from brain._features.guidelines.repeats.terms import PRACTICE, forbids, likeness, terms

_LATEST = 30  # Sayings that are compared with each other.
_MOST_QUOTED = 12
_BARE_ORDER = 3  # Terms. An order this short needs an occasion to read as a rule.

_HANDING_IN_WORK = "When I ask you to hand in work"
# When a bare order holds if its sayings do not tell, by what it is about. The first that fits counts.
_USUAL_OCCASIONS = {
    "When the main branch has moved": "rebase",
    "Before you start a change": "branch plan",
    "After you push": "ci",
    "When a pull request is reviewed": "feedback",
    "When you change a pull request": "pr",
    "When you learn something that will matter again": "CLAUDE.md",
    FINISHING: "test lint format typecheck pre-commit build simplify coverage docs changelog",
}
_UNASKED = " without being asked"
_OCCASION = re.compile(
    rf"^(?:(?:When|Before) you \w+|{'|'.join([_HANDING_IN_WORK, *_USUAL_OCCASIONS])}), |{_UNASKED}\.$"
)
_AT_A_STEP = re.compile(v.AT_A_STEP, re.IGNORECASE)
_WEIGHTY = v.GO_AHEAD | v.EDITING | {"release", "tag", "reset", "force", "close", "clean", "skip"}
# An order about how things are done holds all the time, wherever it happened to be said.
_MANNER = re.compile(
    r"^(?i:ask|be|keep|prefer|stay|\w+ (?:in|as|like))\b|\b(?:instead of|rather than|in [A-Z][a-z]+\b)"
)
_WHOLE = re.compile(r"(?:always|never|we) ", re.IGNORECASE)  # It needs no word of ours, and gets none.
_HANDING_IN = re.compile(v.HANDING_IN, re.IGNORECASE)
_PLURAL = re.compile(r"[^\Wsiu]s$")
_ASIDE = re.compile(r" ?\([^()]*\)?")
_SOFTENER = re.compile(rf",? {v.SOFTENER}(?![-'])|(?: too| right| then)?[\s?!.,:;)]*$", re.IGNORECASE)
_PHRASE = re.compile(rf",? (?={v.ATTACHING}|{v.CONDITION})|, ", re.IGNORECASE)
_CONDITION = re.compile(rf"\b{v.CONDITION}", re.IGNORECASE)
_PARTICULAR = re.compile(
    rf"\b(?:{v.POINTING}(?<!that)|that$|I\b|(?<!ask )(?<!tell )(?<!give )(?<!show )me\b)|{v.PARTICULAR}",
    re.IGNORECASE,
)
_MEANS = re.compile(rf"\b(?:use\b|{v.MEANS})", re.IGNORECASE)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")
_AND_ABROAD = re.compile(r"^(?:y|e|et|und|и) ")
_MENTION = re.compile(r"(?<!\S)@(?=\S)")


def wording(group: Group) -> str | None:
    """The instruction, of at most 200 characters. None if no saying can stand without its task."""
    sayings = group.sayings[-_LATEST:]
    if rule := group.rule:
        return rule.text.rstrip("?") if _WHOLE.match(rule.text) else _sentence(rule.text)
    recurring = _recurring(sayings)
    cuts = ((_cut(saying.text, recurring, group.key), saying) for saying in sayings)
    drafts = [(text, saying) for text, saying in cuts if _stands_alone(text, recurring)]
    if not drafts:
        return None
    text, saying = max(drafts, key=lambda draft: _typical(draft[0], sayings) + _polish(draft[0]))
    whole = _with_companions(text, saying, group.companions)
    if saying.mood != "unknown":
        whole = _with_occasion(whole, sayings)
    if len(whole) >= LONGEST_TEXT:
        whole = _with_occasion(text, sayings)
    return _sentence(whole) if len(whole) < LONGEST_TEXT else None


def quotations(group: Group) -> tuple[Saying, ...]:
    """The sayings that show a rule best: each of another session and in other words, if there are such."""
    core, picked = group.core, list[Saying]()
    latest_first = {each.prompt: each for each in group.sayings[::-1][:_LATEST]}.values()
    left = sorted(latest_first, key=lambda each: -likeness(terms(each.text), core))
    while left and len(picked) < _MOST_QUOTED:
        sessions, texts = {each.session for each in picked}, {each.text.lower() for each in picked}
        picked.append(min(left, key=lambda each: (each.session in sessions, each.text.lower() in texts)))
        left.remove(picked[-1])
    return tuple(picked)


def without_occasion(text: str) -> str:
    """An instruction less the words that `wording` adds to the user's own."""
    return _OCCASION.sub("", text)


def _recurring(sayings: Sequence[Saying]) -> frozenset[str]:
    """The terms that are said in two sessions, and in a quarter of all."""
    said = {(term, saying.session) for saying in sayings for term in terms(saying.text)}
    least = max(2, len({saying.session for saying in sayings}) / 4)
    return frozenset(term for term, n in Counter(term for term, _ in said).items() if n >= least)


def _stands_alone(text: str, recurring: frozenset[str]) -> bool:
    """Whether a draft points at nothing, and a third of its words recur."""
    said = terms(text)
    return 3 * len(recurring.intersection(said)) >= len(said) > 0 and not _PARTICULAR.search(text)


def _cut(text: str, recurring: frozenset[str], key: Sequence[str]) -> str:
    """A saying up to the first phrase that belongs to its task alone."""
    text = _tidy(text)
    for phrase in _PHRASE.finditer(text):
        head, tail = text[: phrase.start()], text[phrase.end() :]
        said = terms(tail)
        is_shared = 2 * len(recurring.intersection(said)) > len(said) and not _PARTICULAR.search(tail)
        if not is_shared and set(key) <= set(terms(head)) and terms(head.rpartition(" ")[2]):
            return head
    return text


def _tidy(text: str) -> str:
    text = _SOFTENER.sub("", _MENTION.sub("", _ASIDE.sub("", text))).strip()
    first, space, rest = _AND_ABROAD.sub("", text).partition(" ")
    return v.ING_FORMS.get(first.lower(), first) + space + rest


def _typical(text: str, sayings: Sequence[Saying]) -> float:
    return sum(likeness(terms(text), terms(saying.text)) for saying in sayings) / len(sayings)


def _polish(text: str) -> float:
    """A little for a saying that starts with its verb, is written out and is general, as a plural is."""
    plural = _PLURAL.search(text)
    return 0.1 * sum(map(bool, (text.split()[0].lower() in v.VERBS, _ARTICLE.search(text) or plural, plural)))


def _with_companions(text: str, saying: Saying, companions: Sequence[Saying]) -> str:
    """A draft with the orders that were given in the same breath, if those were repeated word for word."""
    times = Counter(_tidy(each.text).lower() for each in companions)
    repeated = (each for each in companions if times[_tidy(each.text).lower()] > 1)
    beside = (each for each in repeated if (each.prompt, each.step) == (saying.prompt, saying.step))
    parts = {each.place: _tidy(each.text) for each in beside if not _PARTICULAR.search(each.text)}
    first, *rest = (part for _, part in sorted({**parts, saying.place: text}.items()))
    return ("; " if forbids(first) or saying.mood == "unknown" else ", and ").join(
        [first, *map(_lower, rest)]
    )


def _with_occasion(text: str, sayings: Sequence[Saying]) -> str:
    """Add when an order holds, unless it says: as the user did, as the sayings show, or as is usual."""
    if forbids(text) or _CONDITION.search(text):
        return text
    steps = Counter(step[0] for saying in sayings if (step := _AT_A_STEP.search(_tidy(saying.text))))
    if 4 * steps.total() >= len(sayings):
        return f"{text} {steps.most_common(1)[0][0]}"
    if _HANDING_IN.search(text):  # Each time was a go-ahead for that work alone.
        return f"{_HANDING_IN_WORK}, {_lower(text)}"
    if _MANNER.search(text) or _MEANS.search(text):
        return text
    said, verb = terms(text), text.split()[0].lower()
    # Almost any message follows a "done", so that shows the occasion only of what can be a last step.
    is_a_step = verb in ("run", "update") or not PRACTICE.isdisjoint(said)
    may_be_last = is_a_step and "plan" not in said and not text.endswith(" first")
    occasions = (each.occasion for each in sayings if may_be_last or each.occasion != FINISHING)
    shown = Counter(filter(None, occasions)).most_common(1)
    if shown and shown[0][1] >= max(2, len(sayings) / 2):
        return f"{shown[0][0]}, {_lower(text.removesuffix(' first'))}"
    # Our own words must never give leave to push, merge or delete.
    if len(said) > _BARE_ORDER or text.endswith(" first") or verb in _WEIGHTY:
        return text
    usual = (occasion for occasion, about in _USUAL_OCCASIONS.items() if {*terms(about)} & {*said})
    if occasion := next(usual, None):
        return f"{occasion}, {_lower(text)}"
    return text + _UNASKED if is_a_step else text


def _lower(text: str) -> str:
    return text[:1].lower() + text[1:] if text[1:2].islower() else text


def _sentence(text: str) -> str:
    text = text.rstrip("?？ ")
    if not text.startswith("git "):
        text = text[0].upper() + text[1:]
    return text + "." if text[-1] < "\u0530" and text[-1] not in ".!" else text
