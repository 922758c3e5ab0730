"""The terms and passages by which a question and the activity are compared."""

import math
import re
from collections.abc import Iterable
from itertools import islice, pairwise

from msgspec import Struct

from brain._senses.shell.parser import program_name
from brain._senses.shell.programs import READERS
from brain._store.event import Event
from brain._text.lexical import WordRarity
from brain._text.tokens import tokens, words

# Cutting stems lets `config` meet `configuration`, which no stemmer does.
_TERM_LENGTH = 6
_PARTICLES = {"back", "down", "out", "up"}  # So `timed out` meets `timeout`.
_LOG_IN = re.compile(r"\b[Ll]og(?:s|ged|ging)? in\b")  # `in` is too common to be one of them.
_FILLER_WEIGHT = 0.3
_UNSEEN_TEXTS = 20  # Keeps a handful of texts from making their own words look common.

# Kinds of event that report work once. The others are chatter: there is far more of it, and it repeats.
NOTES = ("note", "episode")  # Memory hands over a mail or a remembered text as an event of kind "episode".
REPORTS = ("commit", "task", *NOTES)

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_QUOTED_MAIL = re.compile(
    r"^>.*|^On .{1,200}\s?wrote:$|^(?:-+ ?Original Message|From: )(?s:.*)", re.MULTILINE
)
_MOST_SENTENCES = 30
_LONGEST_HEADLINE = 300
_LONGEST_BODY = 1000
_LAST_LINES = 3
_PROGRAM = re.compile(r"(?:cd \S{1,200} ?(?:&&|;) ?)?(\S{0,200})")


Terms = frozenset[str]


def terms(text: str) -> Terms:
    """The set of a text's stems, cut short so that related words match.

    Numbers and ids stay whole, since two that begin alike have nothing else in common.
    """
    found: list[str] = []
    for word in words(_LOG_IN.sub("login", text) if " in" in text else text):
        if found and word in _PARTICLES:
            found[-1] += word
        else:
            found.append(word)
    return frozenset([word[:_TERM_LENGTH] if word.isalpha() else word for word in found])


# Words that say nothing of the subject. A new brain has too few texts to learn that.
FILLER = terms(
    "add bug change chore correct feat fix implement issue make new patch refactor remove support update use "
    "actually always keep really sometimes still"
)


def spelled(wanted: Terms, text: str) -> list[str]:
    """These terms in the words of a text, as they were written."""
    written, missing = [], set(wanted)
    for token, following in pairwise([*tokens(text), ""]):
        phrase = f"{token} {following}" if following.lower() in _PARTICLES else token
        if found := terms(phrase) & missing:
            written.append(phrase)
            missing -= found
    return written


class Weights(dict[str, float]):
    """Each term's rarity among recent texts, worked out when first asked for."""

    def __init__(self, rarity: WordRarity) -> None:
        self._rarity = rarity

    def __missing__(self, term: str) -> float:
        rare = math.log((self._rarity.documents + _UNSEEN_TEXTS) / (self._rarity.holding[term] + 1))
        self[term] = rare * (_FILLER_WEIGHT if term in FILLER else 1)
        return self[term]

    def total(self, some: Iterable[str]) -> float:
        return math.fsum(map(self.__getitem__, some))


class Passage(Struct, frozen=True):
    """A piece of an event's text, with its terms."""

    event: Event
    headline: str
    head: Terms
    body: Terms  # The headline's terms, and those of whatever spells it out.


def passages(event: Event) -> list[Passage]:
    """Split an event into passages: one for a commit or a task, else one for each sentence or line."""
    if event.kind in ("commit", "task"):
        headline = event.text.strip().partition("\n")[0][:_LONGEST_HEADLINE]
        head = terms(headline)
        return [Passage(event, headline, head, head | summary(event))]
    lines = (line.strip()[:_LONGEST_HEADLINE] for line in _lines(event))
    return [Passage(event, line, found, found) for line in lines if (found := terms(line))]


def summary(event: Event) -> Terms:
    """The terms at the start of an event's text."""
    return terms(event.text[:_LONGEST_BODY])


def sentences(text: str) -> list[str]:
    """The first sentences of a text, less the lines that it quotes from an earlier one."""
    own = _QUOTED_MAIL.sub("", text.replace("\xa0", " "))
    found = (each.strip()[:_LONGEST_HEADLINE] for each in _SENTENCE_END.split(own))
    return list(islice(filter(None, found), _MOST_SENTENCES))


def _lines(event: Event) -> list[str]:
    if event.kind in ("message", *NOTES):
        return sentences(event.text)
    if event.kind != "command" or not _has_result(event):
        return []
    first, _, rest = event.output.strip().partition("\n")
    return [event.command.partition("\n")[0], first, *rest.rsplit("\n", _LAST_LINES)[-_LAST_LINES:]]


def _has_result(call: Event) -> bool:
    """Whether a command's outcome can be evidence.

    Looking shows only what was there before, and what git has done arrives as commits.
    """
    first = _PROGRAM.match(call.command)
    program = program_name(first[1]) if first else ""
    if program in ("git", "gh"):
        return call.ok is False
    return program != "brain" and program not in READERS
