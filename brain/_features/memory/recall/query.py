"""Reads a query (its words, period, aspects and speakers), and scores how well a short text covers it."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from brain._features.memory.episodes.ranking import Search
from brain._features.memory.statements.entities import parts
from brain._text import periods
from brain._text.lexical import WordRarity
from brain._text.tokens import tokens, words

if TYPE_CHECKING:
    from brain._text.vectors import Embedder

Item = TypeVar("Item")

LIMIT = 2_000  # Characters read of a query.
_MOST_TERMS = 32
_SLIGHT = 0.1  # The weight of a speaker's name as a word. People seldom say their own.
_ROLES = {"user", "agent", "assistant", "system"}
_SPEECH = "say said tell told write wrote written send sent mention mail email message"

_ASKS = re.compile(
    r"[?？]|^\W*(?:what|when|where|which|who|whose|why|how|did|does|do|is|are|was|were)\b", re.I
)
_ASKS_WHEN = re.compile(
    r"\W*(?:(?:since )?when|how long|(?:[io]n )?(?:what|which) (?:year|month|day|date))\b", re.I
)
_ASKS_FOR_NEWS = re.compile(r"what(?:['’]s| is| has)? (?:new|happened|going on)(?: lately| recently)?", re.I)
_JUST = re.compile(r"(?:day|night|week|weekend) $", re.I)  # "The week before 3 May" is not all earlier time.
_ASPECT_CUES = {
    "identity": "identity",
    "knowledge": "knowledge fact",
    "decision": "decision decide chose choice agreed",
    "event": "event",
    "problem": "problem issue trouble bug",
    "relationship": "relationship",
    "directive": "directive rule instruction",
    "preference": "preference favourite favorite dislike",
    "habit": "habit usually",
    "belief": "belief believe opinion",
    "goal": "goal aim",
    "task": "task todo",
}

STRONG = 0.5  # From here on, a match is put ahead of the episodes.
_RELATED = 0.35  # The closeness in meaning that counts without a word in common.
_ALWAYS = datetime(1900, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)
_ASPECT_OF = {word: aspect for aspect, cues in _ASPECT_CUES.items() for word in words(cues)}
# Words that frame a question and are not its subject.
_FRAMING = frozenset(
    words(
        "happen going go went work summary summarise summarize recap overview talk discuss tell show list "
        "know remember say said mention everything anything things new up make made current user related "
        "relation connected between like open"
    )
)


class Question(Struct, frozen=True):
    """A parsed query."""

    text: str  # Without the words that name its period.
    terms: tuple[str, ...]  # Its words, and a phrase for each identifier of several.
    topic: tuple[str, ...]  # Those of its words that tell what it is about.
    aspects: frozenset[str]
    period: tuple[datetime, datetime] | None
    embedder: "Embedder | None" = None  # To compare it by meaning too.


def read(query: str, now: datetime) -> Question:
    """Parse a query into its terms, topic, aspects and period."""
    text = query[:LIMIT].encode(errors="replace").decode()
    named = periods.find(text, now)
    for start, end in reversed([each.place for each in named]):
        text = f"{text[:start]} {text[end:]}"
    stems = list(dict.fromkeys(words(text)))[:_MOST_TERMS]
    phrases = [" ".join(found) for piece in text.split() if 1 < len(found := words(piece)) <= 12]
    period = _span(named, query) if named else None
    if not period and _ASKS_FOR_NEWS.fullmatch(text.strip(" ?")):
        period, stems = (now - timedelta(7), now + timedelta(1)), []
    return Question(
        text=" ".join(text.split()),
        terms=tuple(dict.fromkeys(stems + phrases[:_MOST_TERMS])),
        topic=tuple(stem for stem in stems if stem not in _FRAMING and stem not in _ASPECT_OF),
        aspects=frozenset(_ASPECT_OF[stem] for stem in stems if stem in _ASPECT_OF),
        period=period,
    )


def as_search(question: Question, speakers: Iterable[str]) -> Search:
    """The episode search for a question.

    The first speaker that a question names is the one whose words it is after.
    """
    written = tokens(question.text)
    places = {token.casefold(): at for at, token in reversed([*enumerate(written)])}
    named = {}
    for speaker in speakers:
        if speaker not in _ROLES and (found := [places[part] for part in parts(speaker) if part in places]):
            named[speaker] = (min(found), -len(found))
    first = min(named.values(), default=None)
    # Written as the speaker writes it: "Mark" is a name, and "mark" may be a word as well.
    names = {
        word for speaker in named for token in tokens(speaker) if token in written for word in words(token)
    }
    return Search(
        terms={term: _SLIGHT if term in names else 1 for term in question.terms},
        speakers=frozenset(speaker for speaker, place in named.items() if place == first),
        has_no_topic=set(question.terms) <= names.union(words(_SPEECH)),
        period=question.period,
        is_question=bool(_ASKS.search(question.text)),
        asks_when=bool(_ASKS_WHEN.match(question.text)),
    )


def without_names(question: Question, search: Search) -> str:
    """The question without speakers' names, for embedding. A name would draw it to every greeting."""
    kept = [
        word
        for word in question.text.split()
        if not any(search.terms[s] < 1 for s in words(word) if s in search.terms)
    ]
    return " ".join(kept) or question.text


def _span(named: list[periods.Period], text: str) -> tuple[datetime, datetime]:
    first, last = named[0], named[-1]
    if len(named) > 1:
        start, end = min(first.start, last.start), max(first.end, last.end)
        return (first.end if first.cue == "after" else start), (last.start if last.cue == "before" else end)
    match first.cue:
        case "since" | "starting":
            return first.start, _ALWAYS[1]
        case "after":
            return first.end, _ALWAYS[1]
        case "before" if _JUST.search(text, max(first.place[0] - 10, 0), first.place[0]):
            return first.start - timedelta(7), first.end
        case "before":
            return _ALWAYS[0], first.start
        case "until" | "till" | "by" | "as of":
            return _ALWAYS[0], first.end
    return first.start, first.end


def strengths(question: Question, texts: Sequence[str]) -> list[float]:
    """From 0 to 1: the share of the question's words in each text, where rare words count more."""
    topic = question.topic or question.terms
    found = [_held(topic, text) for text in texts]
    rarity = WordRarity(found)
    whole = sum(map(rarity.weight, topic)) or 1
    shares = [sum(map(rarity.weight, held)) / whole for held in found]
    if not (question.embedder and topic):
        return shares
    close = question.embedder.scores(question.text, texts)
    return [
        max(share, near) if near >= _RELATED else share for share, near in zip(shares, close, strict=True)
    ]


def strongest(scores: Sequence[float], items: Sequence[Item]) -> list[tuple[float, Item]]:
    """The items that score nearly as well as the best, each with its score, the best first."""
    least = 0.6 * max(scores, default=0)
    return sorted((pair for pair in zip(scores, items, strict=True) if pair[0] > least), key=lambda p: -p[0])


def _held(topic: Sequence[str], text: str) -> list[str]:
    # Stemming thousands of texts is slow, and a stem is mostly the start of its word.
    lowered = text.lower()
    if text.isascii() and not any(word[: max(len(word) - 2, 1)] in lowered for word in topic):
        return []
    stems = set(words(text))
    return [word for word in topic if word in stems]
