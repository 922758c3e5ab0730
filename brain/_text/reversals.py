"""Whether a wish takes back an earlier one, or puts another choice in its place."""

import re
from functools import lru_cache
from typing import NamedTuple

from brain._text.tokens import words

TAKES_BACK = re.compile(
    r"\b(?:after all|changed? (?:of|my) (?:mind|plans?)|on second thoughts?|scratch that|i was wrong"
    r"|i take (?:that|it) back|(?:forget|ignore) what i said(?: earlier| before)?)\b"
)
_CHANGE = re.compile(
    r"\b(?:from now on|now|nowadays|these days|instead|actually|going forward|switch(?:ed)? to)\b"
)
_REASON = re.compile(r"\b(?:because|since|so that|now that|given that|as (?:i|it|we|they|my))\b")
_REMARK = re.compile(
    r"(?:[,;:]| [-–—]) (?:i|it|we|they|he|she|my|that|the)\b(?! (?:\w+ )?(?:prefer|want|like))"
)
_CONDITION = re.compile(r"\W*(?:if|when|whenever|for|in|on|at|before|after|during|with)\b")
_CHOICE = re.compile(r"\b(?:prefer\w*|rather|favou?rite|always|only)\b")
_DENIAL = re.compile(r"\b(?:never|not|no|avoid|hate|dislike|also|too|as well)\b|n't\b")
_REJECTED = re.compile(r"\b(?:instead of|rather than|over)\b|, not\b")
_FAVOURITE = re.compile(r"\bmy (?:new )?(?:favou?rite|preferred) (.{1,40}?) (?:is|are)\b")
_KIND = re.compile(r"\bprefer +\w+ \w+\W*$")
_FRAME = frozenset(words("always only please prefer preference rather really much like want use"))
# One choice from such a set rules out the others.
_ALTERNATIVES = [
    frozenset(words(group))
    for group in (
        "morning afternoon evening night",
        "monday tuesday wednesday thursday friday saturday sunday",
        "early late",
        "short brief long detailed",
        "formal informal casual",
        "light dark",
        "aisle window",
        "tea coffee",
        "metric imperial",
        "celsius fahrenheit",
        "daily weekly monthly",
        "email phone text",
    )
]
_SYNONYMS = [frozenset(words(group)) for group in ("short brief", "long detailed", "informal casual")]


class _Choice(NamedTuple):
    chosen: tuple[str, ...]
    rejected: frozenset[str]  # What it names as given up.
    category: tuple[str, ...]  # The "restaurant" of "my favourite restaurant is".
    kind_of: str | None  # The "food" of "I prefer Thai food".
    is_change: bool


def without_reasons(text: str) -> str:
    """A lower-case wish without the reason or remark that follows it."""
    for pattern in (_REASON, _REMARK):
        for found in pattern.finditer(text):
            wish = _CHANGE.sub("", TAKES_BACK.sub("", text[: found.start()]))
            if len(words(wish)) > 1 and (pattern is _REASON or not _CONDITION.match(wish)):
                text = text[: found.start()]
                break
    return text


def announces_change(text: str) -> bool:
    """Whether a wish says that it is new, as by "now" or "after all"."""
    return bool(_CHANGE.search(text.lower()) or TAKES_BACK.search(text.lower()))


def replaces(earlier: str, later: str) -> bool:
    """Whether the later text makes another choice in the very matter that the earlier one decided."""
    old, new = _choice(earlier), _choice(later)
    if old is None or new is None or not (old.chosen and new.chosen):
        return False
    gone, come = {*old.chosen} - {*new.chosen}, {*new.chosen} - {*old.chosen}
    if not (gone and come):
        return False
    if old.category or new.category:
        return old.category == new.category
    if gone <= new.rejected:
        # With more words of its own it is an exception, as in "tea over coffee at night".
        return new.is_change and len(come) <= len(gone)
    if len(gone) > 1 or len(come) > 1 or gone | come in _SYNONYMS:
        return False
    if _are_alternatives(gone | come):
        # Unannounced, "tea in the morning" and "tea in the evening" can both hold.
        return new.is_change or old.chosen[0] in gone
    # "Thai food now" for "Italian food": another kind of the same thing.
    return new.is_change and old.kind_of is not None and old.kind_of == new.kind_of


def _are_alternatives(pair: set[str]) -> bool:
    return all(word[0].isdigit() for word in pair) or any(pair <= group for group in _ALTERNATIVES)


@lru_cache(maxsize=4096)
def _choice(text: str) -> _Choice | None:
    """What a text chooses. None if it only likes, adds or bans something."""
    text = without_reasons(text.lower().replace("’", "'"))
    is_change = announces_change(text)
    wish, *rejected = (_CHANGE.sub("", TAKES_BACK.sub("", part)) for part in _REJECTED.split(text))
    if _DENIAL.search(wish) or not (is_change or _CHOICE.search(wish)):
        return None
    named = _FAVOURITE.search(wish)
    chosen = tuple(word for word in words(wish) if word not in _FRAME)
    category, kind = tuple(words(named[1] if named else "")), _KIND.search(wish)
    kind_of = chosen[-1] if kind and len(chosen) == 2 else None
    return _Choice(chosen, frozenset(words(" ".join(rejected))), category, kind_of, is_change)
