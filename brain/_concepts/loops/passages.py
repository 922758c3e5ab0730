"""The parts of an event that are compared with a question."""

import re
from itertools import islice

from msgspec import Struct

from brain._concepts.loops.terms import Terms, terms
from brain._store.activity import Event

# Kinds of event that report work once. The others are chatter: there is far more of it, and it repeats.
REPORTS = ("commit", "task", "note")

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_MOST_SENTENCES = 30
_LONGEST_HEADLINE = 300
_LONGEST_BODY = 1000
_LAST_LINES = 3
# These show what was already there. `git commit` and `brain` only repeat what arrives by a better way.
_NO_RESULT = re.compile(
    r"(?:cd \S{1,200} ?(?:&&|;) ?)?"
    r"(?:awk|cat|echo|find|git|gh|grep|head|ls|rg|sed|tail|wc|\S{0,200}\bbrain)(?:\s|$)"
)


class Passage(Struct, frozen=True):
    event: Event
    headline: str
    head: Terms
    body: Terms  # The headline's terms, and those of whatever spells it out.


def passages(event: Event) -> list[Passage]:
    """A commit or a task is about one thing. Anything else may touch on a question in a single line."""
    if event.kind in ("commit", "task"):
        headline = event.text.strip().partition("\n")[0][:_LONGEST_HEADLINE]
        head = terms(headline)
        return [Passage(event, headline, head, head | summary(event))]
    lines = (line.strip()[:_LONGEST_HEADLINE] for line in _lines(event))
    return [Passage(event, line, found, found) for line in lines if (found := terms(line))]


def summary(event: Event) -> Terms:
    return terms(event.text[:_LONGEST_BODY])


def _lines(event: Event) -> list[str]:
    if event.kind in ("message", "note"):
        return list(islice(filter(None, _SENTENCE_END.split(event.text)), _MOST_SENTENCES))
    if event.kind != "command" or _NO_RESULT.match(event.command):
        return []
    first, _, rest = event.output.strip().partition("\n")
    return [event.command.partition("\n")[0], first, *rest.rsplit("\n", _LAST_LINES)[-_LAST_LINES:]]
