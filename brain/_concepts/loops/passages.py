"""The parts of an event that are compared with a question."""

import re
from itertools import islice

from msgspec import Struct

from brain._concepts.loops.terms import Terms, terms
from brain._senses.programs import LOOKERS, VIEWERS
from brain._senses.shell import program_name
from brain._store.activity import Event

# Kinds of event that report work once. The others are chatter: there is far more of it, and it repeats.
REPORTS = ("commit", "task", "note")

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_MOST_SENTENCES = 30
_LONGEST_HEADLINE = 300
_LONGEST_BODY = 1000
_LAST_LINES = 3
_PROGRAM = re.compile(r"(?:cd \S{1,200} ?(?:&&|;) ?)?(\S{0,200})")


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
    if event.kind != "command" or not _has_result(event):
        return []
    first, _, rest = event.output.strip().partition("\n")
    return [event.command.partition("\n")[0], first, *rest.rsplit("\n", _LAST_LINES)[-_LAST_LINES:]]


def _has_result(call: Event) -> bool:
    """Looking shows only what was there before, and what git has done arrives as commits."""
    first = _PROGRAM.match(call.command)
    program = program_name(first[1]) if first else ""
    if program in ("git", "gh"):
        return call.ok is False
    return not (program == "brain" or program in LOOKERS or program in VIEWERS)
