"""Whether a sentence plainly answers an everyday question, as "The plumber confirmed Tuesday" does.

Such an answer shares few words with its question, so likeness cannot tell. Instead the sentence must name
the question's subject, give the kind of value that was asked for, and say nothing else on the way there.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from brain._features.loops import phrases
from brain._features.loops.model import Verdict
from brain._text.tokens import tokens, words
from brain._text.verbs import forms, is_past

_DAY = (
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|today|tonight|tomorrow"
    r"|(?:next|this) (?:week|month)(?:end)?|january|february|march|april|june|july|august|september"
    r"|october|november|december"
    r"|\d\d?(?:st|nd|rd|th)? (?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)|may \d\d?"
    r"|the \d\d?(?:st|nd|rd|th)|\d{4}-\d\d-\d\d|\d\d?/\d\d?"
)
_CLOCK = r"\d\d?:\d\d|\d\d?(?:\.\d\d)? ?[ap]m|noon|midnight|at \d\d?"
_NUMBER = r"(?:\d[\d,.]*|one|two|three|four|five|six|seven|eight|nine|ten|twelve)"
_TIME = re.compile(rf"(?i)\b(?:{_DAY}|{_CLOCK})\b")
_NAME = r"\b[A-ZÀ-Þ][^\W\d]+"
# How each kind of question opens, and what its answer holds. Any other question is answered by yes or no.
_KINDS = {
    "clock": (r"(?:at )?what time", rf"(?i)\b(?:{_CLOCK})\b"),
    "time": (r"when|(?:on )?(?:what|which) (?:day|date)", _TIME.pattern),
    "sum": (r"how much", rf"(?i)[$€£¥]\d|\b{_NUMBER} ?(?:[€£]|(?:euro|dollar|pound)s?\b|eur\b|usd\b|gbp\b)"),
    "span": (r"how long", rf"(?i)\b{_NUMBER} (?:minute|hour|day|night|week|month|year)s?\b"),
    "count": (r"how many", rf"(?i)\b{_NUMBER}\b"),
    "person": (r"who", _NAME),
    "place": (
        r"where",
        r"(?i)\b(?:in|at|on|under|behind|inside|next to) "
        r"(?:(?:the|my|our|a) \w|room|\d+ \w|(?-i:[A-Z]))",
    ),
    "thing": (r"what|which", rf"{_NAME}|\w*\d\w*|\S+@\S+|[\"“`]\w"),
    "outcome": (r"did|has|have|was|were|waiting (?:for|on)", ""),
    "state": (r"is|are|does|do|can|will", ""),
}
MEASURABLE = ("clock", "time", "sum", "span", "count")
_OPENING = re.compile(
    r"(?i)\W*(?:(?:find out|check|ask) )?"
    rf"(?:{'|'.join(f'(?P<{k}>{start})' for k, (start, _) in _KINDS.items())})\b"
)

# Verbs that stand for one another in a question and its answer.
_FAMILIES = [
    words(group)
    for group in (
        "come arrive deliver delivery visit land",
        "confirm reply respond",
        "approve accept agree decline refuse reject",
        "cost charge quote price fee",
        "due expire deadline end",
        "choose pick decide",
    )
]
_FAMILY = {word: group[0] for group in _FAMILIES for word in group}
_VERBS = frozenset(_FAMILY.values())
# Words that a question or an answer can do without.
_SLIGHT = frozenset(
    words("""
        actually already appointment back date early finally get go going happen last late morning afternoon
        evening new next night now o'clock ok okay said says start successfully time up yes yesterday yet
    """)
)
_FIXES_A_TIME = re.compile(
    r"(?i)\b(?:confirm(?:ed|s)|agreed|(?:re)?scheduled|moved|can do|said(?! on)|works|suits|is fine|see you"
    r"|(?:booked|set|fixed|arranged)(?=.* for\b))\b"
)
_LINK = re.compile(r"(?i)\b(?:is|are|was|were|will|can|has|have)\b|['’]s (?:on|at|in)\b|: ")
_NOT_YET_SO = re.compile(
    r"(?i)\b(?:will|being|to be|going to|due to|tomorrow|next (?:week|month))\b|['’]ll\b"
)
_SURE_HERE = re.compile(r"(?i)\bwill\b|['’]ll\b|\bget\b")  # Hedges in talk of work, but not of a date.
_GREETING = re.compile(r"(?i)^(?:(?:(?:hi|hello|hey|dear)(?: \w+){0,2}|thanks|thank you|good news)[,:] +)+")
_CLAUSE_END = re.compile(r"[,;:] | [-–—] | and ")
_A_DIFFERENCE = re.compile(r"(?i)\b(?:by|up|down) $")  # "It went up by 5 euros" gives no price.
_DIRECTION = re.compile(r"\b(to|from) (?:the )?(\w+)")
_NOBODY = frozenset(words("someone somebody anyone anybody everyone one people"))


class Asked(NamedTuple):
    """A question, as far as its answer must fit it."""

    kind: str
    named: tuple[str, ...]  # What an answer must name, in the question's order.
    verbs: frozenset[str]  # What it may put otherwise, if it gives the value.


@lru_cache(maxsize=1024)
def asked(question: str) -> Asked | None:
    """What a question asks for. None for a why or a how, which no single value answers."""
    if not (opening := _OPENING.match(question)) or not (kind := opening.lastgroup):
        return None
    rest = question[opening.end() :]
    if kind == "state" and opening[0].lower().endswith(("is", "are")) and is_past((tokens(rest) or [""])[-1]):
        kind = "outcome"  # "Is the boiler fixed?"
    found = [
        stem for stem in dict.fromkeys(_stems(re.sub(r"(?i)\bthis week\b", "", rest))) if stem not in _SLIGHT
    ]
    verbs = _VERBS.intersection(found) if kind in ("clock", "time", "sum") else frozenset()
    named = tuple(stem for stem in found if stem not in verbs)
    return Asked(kind, named, verbs) if named else None


def verdict(question: str, sentence: str, setting: str = "") -> Verdict | None:
    """Whether a sentence answers a question, or may do so. None if these rules have nothing to say.

    `setting` is what the sentence is known to be about, such as a mail's subject or a task's title.
    """
    sentence = _GREETING.sub("", sentence)
    wanted, said = asked(question), _stems(sentence)
    if wanted is None or phrases.asks(sentence) or phrases.is_pending(sentence, question):
        return None
    if not {*said, *_stems(setting)}.issuperset(wanted.named):
        return None
    value = _value(wanted, sentence, question)
    if value is None or (wanted.kind == "outcome" and is_still_to_come(_first_clause(wanted, sentence))):
        return None
    stated = _SURE_HERE.sub("", re.sub(r"(?i)^no\b[,.](.*?)(?:\bnot\b|n['’]t\b)", r"\1", sentence))
    if phrases.is_hedged(stated, question):
        return None
    is_fragment = not {*said}.intersection(wanted.named)
    is_to_the_point = not (_strays(wanted, sentence, value) or _goes_the_other_way(question, sentence))
    if is_to_the_point and _asserts(wanted, sentence, is_fragment=is_fragment):
        return "answer"
    # Likeness finds a yes or no that names the whole question, but not one that leans on its setting.
    has_more = _KINDS[wanted.kind][1] or not {*said}.issuperset(wanted.named)
    return "doubtful" if has_more and not is_fragment else None


def is_still_to_come(sentence: str) -> bool:
    return bool(_NOT_YET_SO.search(sentence))


def _stems(text: str) -> list[str]:
    """A text's stems, with one word for all the forms of a verb and for its family."""
    return [_FAMILY.get(stem := forms(word)[0], stem) for word in words(text)]


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """The text with spaces in place of each match, so that every other word keeps its position."""
    return pattern.sub(lambda found: " " * len(found[0]), text)


def _value(wanted: Asked, sentence: str, question: str) -> tuple[int, int] | None:
    """Where the sentence gives a value that the question does not hold. Yes or no takes no room."""
    if not (pattern := _KINDS[wanted.kind][1]):
        return 0, 0
    text = sentence if wanted.kind in ("clock", "time", "span") else _blanked(_TIME, sentence)
    for found in re.finditer(pattern, text):
        stems = {*words(found[0])}
        if wanted.kind in ("person", "thing"):
            opens = found.start() == 0 and (wanted.kind == "thing" or is_past(found[0].lower()))
            if opens or not stems - _NOBODY - _SLIGHT - {*words(question)}:
                continue
        if wanted.kind == "place" or found[0].lower() not in question.lower():
            return found.span()
    return None


def _first_clause(wanted: Asked, sentence: str) -> str:
    """The sentence up to the end of the clause in which it has named the subject."""
    needed = {*wanted.named}.intersection(_stems(sentence))
    ends = (end.start() for end in _CLAUSE_END.finditer(sentence))
    return next((sentence[:end] for end in ends if needed <= {*_stems(sentence[:end])}), sentence)


def _strays(wanted: Asked, sentence: str, value: tuple[int, int]) -> bool:
    """Whether a word that the question does not explain comes before the answer is complete.

    Such a word changes what the sentence is about: "the plumber's invoice is due", "Dana promised to sign".
    """
    if value[1] and re.search(r"\bthat\b", _CLAUSE_END.split(sentence[value[1] :])[0]):
        return True  # "He confirmed on Monday that…"
    if wanted.kind in ("sum", "span", "count") and _A_DIFFERENCE.search(sentence[: value[0]]):
        return True
    blanked = sentence[: value[0]] + " " * (value[1] - value[0]) + sentence[value[1] :]
    known = {*wanted.named, *wanted.verbs, *_SLIGHT}
    if wanted.kind == "sum":
        known.add(_FAMILY["cost"])
    if wanted.kind in ("clock", "time"):
        blanked = _blanked(_FIXES_A_TIME, blanked)
    missing = {*wanted.named}.intersection(_stems(blanked))
    # Without its subject, a sentence has to keep to the point until its clause ends.
    clause_end = _CLAUSE_END.search(sentence, value[1])
    complete_at = value[1] if missing else clause_end.start() if clause_end else len(sentence)
    for token in re.finditer(r"\w+", _blanked(_TIME, blanked)):
        if not missing and token.start() >= complete_at:
            return False
        stems = _stems(token[0])
        in_a_name = wanted.kind in ("person", "thing") and not token[0].islower() and token.start() > value[0]
        if not (known.issuperset(stems) or in_a_name or token[0].isdigit()):
            return True
        missing.difference_update(stems)
    return False


def _goes_the_other_way(question: str, sentence: str) -> bool:
    """Whether one says "to Lisbon" where the other says "from Lisbon"."""
    ours, theirs = (
        {place: way for way, place in _DIRECTION.findall(t.lower())} for t in (question, sentence)
    )
    return any(theirs.get(place, way) != way for place, way in ours.items())


def _asserts(wanted: Asked, sentence: str, *, is_fragment: bool) -> bool:
    """Whether the sentence reports something, and is no order, heading or account of somebody else's part."""
    clause = _first_clause(wanted, sentence)
    written = [token.lower() for token in tokens(clause)]
    own = [word for word in written if {*wanted.named, *wanted.verbs}.intersection(_stems(word))]
    if wanted.kind in ("outcome", "state"):
        order = [stem for stem in dict.fromkeys(_stems(clause)) if stem in wanted.named]
        in_order = order == [stem for stem in wanted.named if stem in order] or "by" in written
        is_finite = any(map(is_past, own)) or (wanted.kind == "state" and bool(_LINK.search(clause)))
        return in_order and (is_finite or written[:1] == ["yes"])
    if wanted.kind in ("clock", "time") and _FIXES_A_TIME.search(sentence):
        return True
    has_verb = any(is_past(word) or word.endswith("s") for word in own[written[:1] == own[:1] :])
    return is_fragment or has_verb or wanted.kind == "sum" or bool(_LINK.search(sentence))
