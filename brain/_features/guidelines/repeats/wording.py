"""Words a group as one instruction: the user's most typical saying, without the task around it."""

import re
from collections import Counter
from collections.abc import Sequence

from brain._features.guidelines.repeats import vocabulary as v
from brain._features.guidelines.repeats.grouping import Group
from brain._features.guidelines.repeats.model import LONGEST_TEXT, Saying
from brain._features.guidelines.repeats.terms import forbids, likeness, terms

_LATEST = 30  # Sayings that are compared with each other.
_BARE_ORDER = 3  # Terms. An order this short needs an occasion to read as a rule.

_WEIGHTY = v.GO_AHEAD | v.EDITING | {"release", "tag", "reset", "force", "close", "clean", "skip"}
_OCCASION = re.compile(
    r"^When (?:you \w+|I ask you to hand work in), |^Before you say that work is done, | without being asked\.$"
)
_WHOLE = re.compile(r"(?:always|never|we) ", re.IGNORECASE)  # It needs no word of ours, and gets none.
_HANDING_IN = re.compile(v.HANDING_IN, re.IGNORECASE)
_PLURAL = re.compile(r"[^\Wsiu]s$")
_ASIDE = re.compile(r" ?\([^()]*\)?")
_SOFTENER = re.compile(rf",? {v.SOFTENER}(?![-'])|(?: too| right| then)?[\s?!.,:;)]*$", re.IGNORECASE)
_PHRASE = re.compile(rf",? (?={v.ATTACHING}|{v.CONDITION})|, ", re.IGNORECASE)
_CONDITION = re.compile(rf"\b{v.CONDITION}", re.IGNORECASE)
_PARTICULAR = re.compile(rf"\b(?:{v.POINTING}(?<!that)|that$|I\b|me\b)|{v.PARTICULAR}", re.IGNORECASE)
_MEANS = re.compile(rf"\b(?:use\b|{v.MEANS})", re.IGNORECASE)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")
_MENTION = re.compile(r"(?<!\S)@(?=\S)")


def wording(group: Group) -> str | None:
    """The instruction, of at most 200 characters. None if no saying can stand without its task."""
    sayings = group.sayings[-_LATEST:]
    if rule := group.rule:
        return rule.text.rstrip("?") if _WHOLE.match(rule.text) else _sentence(rule.text)
    recurring = _recurring(sayings)
    cuts = ((_cut(saying.text, recurring, group.key), saying) for saying in sayings)
    drafts = [(text, saying) for text, saying in cuts if terms(text) and not _PARTICULAR.search(text)]
    if not drafts:
        return None
    text, saying = max(drafts, key=lambda draft: _typical(draft[0], sayings) + _polish(draft[0]))
    whole = _with_companions(text, saying, group.companions)
    if saying.mood != "unknown":
        whole = _with_occasion(whole, sayings)
    if len(whole) >= LONGEST_TEXT:
        whole = _with_occasion(text, sayings)
    return _sentence(whole) if len(whole) < LONGEST_TEXT else None


def without_occasion(text: str) -> str:
    """An instruction less the words that `wording` adds to the user's own."""
    return _OCCASION.sub("", text)


def _recurring(sayings: Sequence[Saying]) -> frozenset[str]:
    """The terms that are said in two sessions, and in a quarter of all."""
    said = {(term, saying.session) for saying in sayings for term in terms(saying.text)}
    least = max(2, len({saying.session for saying in sayings}) / 4)
    return frozenset(term for term, n in Counter(term for term, _ in said).items() if n >= least)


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
    return _SOFTENER.sub("", _MENTION.sub("", _ASIDE.sub("", text))).strip()


def _typical(text: str, sayings: Sequence[Saying]) -> float:
    return sum(likeness(terms(text), terms(saying.text)) for saying in sayings) / len(sayings)


def _polish(text: str) -> float:
    """A little for a saying that starts with its verb, is written out and is general, as a plural is."""
    plural = _PLURAL.search(text)
    return 0.1 * sum(map(bool, (text.split()[0].lower() in v.VERBS, _ARTICLE.search(text) or plural, plural)))


def _with_companions(text: str, saying: Saying, companions: Sequence[Saying]) -> str:
    beside = (each for each in companions if (each.prompt, each.step) == (saying.prompt, saying.step))
    parts = {each.place: _tidy(each.text) for each in beside if not _PARTICULAR.search(each.text)}
    first, *rest = (part for _, part in sorted({**parts, saying.place: text}.items()))
    return ("; " if forbids(first) or saying.mood == "unknown" else ", and ").join(
        [first, *map(_lower, rest)]
    )


def _with_occasion(text: str, sayings: Sequence[Saying]) -> str:
    """Say when an order holds, if it does not itself and most of its sayings show it."""
    if forbids(text) or _CONDITION.search(text):
        return text
    if _HANDING_IN.search(text):  # Each time was a go-ahead for that work alone.
        return f"When I ask you to hand work in, {_lower(text)}"
    follows, times = Counter(saying.follows for saying in sayings).most_common(1)[0]
    if follows and 2 * times >= len(sayings):
        return f"When you {follows}, {_lower(text)}"
    if 2 * sum(saying.after == "done" for saying in sayings) > len(sayings):
        return f"Before you say that work is done, {_lower(text)}"
    is_bare = len(terms(text)) <= _BARE_ORDER and not _MEANS.search(text) and "," not in text
    # Our own words must never give leave to push, merge or delete.
    is_harmless = not _WEIGHTY.intersection(text.lower().split()[:1])
    return f"{text} without being asked" if is_bare and is_harmless else text


def _lower(text: str) -> str:
    return text[:1].lower() + text[1:] if text[1:2].islower() else text


def _sentence(text: str) -> str:
    text = text.rstrip("?？ ")
    if not text.startswith("git "):
        text = text[0].upper() + text[1:]
    return text + "." if text[-1] < "\u0530" and text[-1] not in ".!" else text
