"""Finds the standing preferences in a prompt: the sentences that are meant to outlast the task at hand."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from brain._concepts.guidelines import cues
from brain._concepts.guidelines import grammar as g

# Anything longer is mostly pasted, and its rules are someone else's.
LONGEST_PROMPT = 4000
# In a longer prompt, a sentence that only sounds general is usually part of a specification.
SHORT_PROMPT = 240
MORE_IN_A_LONG_PROMPT = 3
LONGEST_SENTENCE = 400


class Standing(NamedTuple):
    aspect: Literal["directive", "preference"]
    text: str


# Wraps an order without changing it: "make sure you always…", "I want you to never…".
_ASKING = re.compile(
    r"(?:(?:make|be) sure (?:to|that you|you)|i(?: want|'d like| would like| need) you to"
    r"|(?:can|could) you (?:remember|note|(?:update|add to|note in) \S+) that"
    r"|let'?s(?= always| never| agree)"
    r"|(?:can|could|would|will) (?:you|we)(?= (?:please )?(?:always|never|stop|make it a rule)))"
    r"(?: please)? "
)
_OPENERS = re.compile(rf"(?:[\W\d]{{0,4}}{g.OPENER}[\s,:!.-]+){{0,5}}(?:[-*•\"“]|\d+[.)])?\s*")
_QUESTION = re.compile(
    r".*\?\W*$|(?:why|what|what's|how|where|which|who|is|are|does|did|should|shall|can|could|would)\b"
    r"|do (?:we|you|i|they)\b"
)
_PASSING = re.compile(rf"\b(?:{g.FOR_NOW}|{g.DOUBT})")

_I = r"(?:^|, (?:so |but |and )?)i"
_TASTE = re.compile(
    rf"{_I} {g.DEGREE}{g.LIKING} (?:{g.BARE}|(?:not |it )?(?:to (?!say)|when |if )|you |that (?:we|you) )"
    rf"|{_I} {g.DEGREE}(?:dislike|despise|detest|loathe|avoid|refuse|follow|adhere|can'?t stand)\b"
    rf"|{_I} {g.DEGREE}prefer .* over |^i like my |^i'd rather .* than "
    rf"|{_I}(?: have|'ve got) (?:\S+ ){{0,4}}{g.LEANING}"
    rf"|{_I}(?:'m| am|m) {g.DEGREE}{g.INCLINED}"
    rf"|^i (?:{g.USUALLY}|only) (?:want|expect|{g.LIKING}|{g.MANNER}|buy|wear|eat|watch|read|listen|play)"
    r"|^i(?:'d| would) (?:much |really )?(?:rather|prefer(?: that| if| it if)?) you\b"
    r"|^my (?:\w+ )?(?:preference|preferred)\b|\b(?:important|matters) to me\b"
)

_PASTED = re.compile(r"^\s*(?:[>|$❯+]|\s{4}|\t)")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+")
_LEANS_ON_LAST = re.compile(r"\b(?:do|doing) (?:that|this|it)\b|\b(?:that|this) way\b")


def standing_preferences(prompt: str) -> list[Standing]:
    """The sentences of a prompt that state a lasting preference or rule, in the user's own words."""
    if len(prompt) > LONGEST_PROMPT:
        return []
    found = []
    previous = ""
    for sentence in _sentences(prompt):
        sentence = sentence[_opening(sentence) :]
        plain = sentence.lower().replace("’", "'")
        if asking := _ASKING.match(plain):
            sentence, plain = (text[asking.end() :].rstrip("?") for text in (sentence, plain))
        if aspect := _aspect(plain, short=len(prompt) <= SHORT_PROMPT):
            # What the agent did is part of the rule. Any other sentence may be private.
            leans = _LEANS_ON_LAST.search(plain) and previous.lower().startswith(("you ", "you'", "you’"))
            whole = f"{previous} {sentence}" if leans else sentence
            found.append(Standing(aspect, whole))
        previous = sentence
    return found


def _sentences(prompt: str) -> Iterator[str]:
    """The sentences that the user typed, without code blocks and quoted or pasted lines."""
    for prose in prompt.split("```")[::2]:
        for line in prose.splitlines():
            if not _PASTED.match(line):
                sentences = _SENTENCE_END.split(" ".join(line.split()))
                yield from (sentence for sentence in sentences if len(sentence) <= LONGEST_SENTENCE)


def _opening(sentence: str) -> int:
    match = _OPENERS.match(sentence.lower())
    return match.end() if match else 0


def _aspect(sentence: str, *, short: bool) -> Literal["directive", "preference"] | None:
    if " " not in sentence or _QUESTION.match(sentence) or _PASSING.search(sentence):
        return None
    if _TASTE.search(sentence):
        return "preference"
    needed = cues.ENOUGH if short else cues.ENOUGH + MORE_IN_A_LONG_PROMPT
    return "directive" if cues.points(sentence) >= needed else None
